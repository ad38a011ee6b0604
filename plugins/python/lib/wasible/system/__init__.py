"""Makes os, open, subprocess and socket those of the target, or of the controller, through the gate."""


def install() -> None:
    """Replaces the system's functions, once, for the first image. It may ask the host nothing."""


def begin() -> None:
    """Forgets all that was learnt of the machine. It comes before each request, and may ask the host nothing."""


def end() -> None:
    """Writes out what the plugin has left open, as the end of a process would."""
