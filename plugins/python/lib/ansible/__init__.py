"""The part of Ansible's API that plugins on the controller use, written from its documentation."""


def __getattr__(name: str) -> str:
    """The version is not known until a plugin asks for it."""
    if name not in ("__version__", "__author__"):
        raise AttributeError(f"module 'ansible' has no attribute '{name}'")
    from ansible import release

    return str(getattr(release, name))
