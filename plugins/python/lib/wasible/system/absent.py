"""Modules that libraries import and seldom use. They can be imported, and fail by name when something in them is called."""

from collections.abc import Callable
from typing import Any, NoReturn

from wasible import host


class _Lacking(type):
    """Its classes can be named, derived from and multiplied, as ctypes' types are at import."""

    def __call__(cls, *args: object, **options: object) -> NoReturn:
        raise host.Unsupported(next(kind.__name__ for kind in reversed(cls.__mro__) if isinstance(kind, _Lacking)))

    def __mul__(cls, count: int) -> "_Lacking":
        return cls

    def __getattr__(cls, name: str) -> Any:
        return members(cls.__name__)(name)


def members(module: str) -> Callable[[str], Any]:
    """Returns a module's __getattr__."""

    def member(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Lacking(f"{module}.{name}", (), {})

    return member
