"""The attributes by which the host decides whether a plugin runs."""

from typing import Any


def of(kind: type) -> dict[str, Any]:
    """Returns the plain attributes of a class whose names are in capitals."""
    found = {name: getattr(kind, name, None) for name in dir(kind) if name.isupper()}
    return {name: value for name, value in found.items() if isinstance(value, str | int | float)}
