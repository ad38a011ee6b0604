"""No C library can be loaded."""


def find_library(name: str) -> None:
    """Finds none, which libraries take as a reason to use their own Python."""
