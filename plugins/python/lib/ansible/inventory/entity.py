"""What hosts and groups have in common. Ansible has no such module."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from ansible.utils.vars import combine_vars

T = TypeVar("T")


def reached(start: Iterable[T], step: Callable[[T], Iterable[T]]) -> list[T]:
    """Returns start and all that is reached from it, breadth first."""
    found = list(dict.fromkeys(start))
    seen = set(found)
    for item in found:
        for other in step(item):
            if other not in seen:
                seen.add(other)
                found.append(other)
    return found


class Entity:
    def __init__(self, name: str) -> None:
        self.name = name
        # It gives the variables that were there before the plugin ran, when they are first needed.
        self.fetch_vars: Callable[[], dict[str, Any]] = dict
        self.known_vars: dict[str, Any] | None = None

    @property
    def vars(self) -> dict[str, Any]:
        if self.known_vars is None:
            self.known_vars = self.fetch_vars()
        return self.known_vars

    @vars.setter
    def vars(self, replacement: dict[str, Any]) -> None:
        _ = self.vars  # so that it is known which have gone
        self.known_vars = replacement

    def __repr__(self) -> str:
        return self.name

    def get_name(self) -> str:
        return self.name

    def set_variable(self, key: str, value: Any) -> None:
        if isinstance(value, Mapping) and isinstance(self.vars.get(key), Mapping):
            value = combine_vars({key: self.vars[key]}, {key: value})[key]
        self.vars[key] = value
