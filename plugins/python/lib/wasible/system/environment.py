"""os.environ, which asks for nothing until it is read."""

import os
import sys
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from wasible import host
from wasible.system import machine

changes: dict[str, str | None] = {}  # the plugin's own; None has been removed
is_hidden = False  # from a library that is being imported
_taken_for_unset: set[str] = set()
_OF_IDENTITY = {"HOME": "home", "USER": "user", "LOGNAME": "user"}  # which any grant on the controller shows


def inherited() -> dict[str, str]:
    """Returns what a command gets unless it is told otherwise, as far as the plugin may see it."""
    variables: dict[str, str] = machine.constant("env").get("value") or {}
    for name in _taken_for_unset.intersection(variables):
        _taken_for_unset.remove(name)
        host.warnings.append(f"{name} has no effect in the sandbox, where libraries are imported before there is an environment")
    return variables


def current() -> dict[str, str]:
    return {name: text for name, text in {**inherited(), **changes}.items() if text is not None}


def _lookup(name: str) -> str | None:
    if is_hidden:
        _taken_for_unset.add(name)
        return None
    if name in changes:
        return changes[name]
    text = inherited().get(name)
    if text is None and host.on_controller and name in _OF_IDENTITY:
        text = machine.constant("identity").get("identity", {}).get(_OF_IDENTITY[name])
    elif text is None and host.on_controller and name.isidentifier():
        # The gate refuses it only if it is set. A library goes on without it, and the gate warns.
        if (key := f"env {name}") not in machine.fixed:
            machine.fixed[key] = machine.send({"op": "env", "name": name})[0].get("error", {})
        if machine.fixed[key].get("code") == "refused" and _plugin_asks():
            raise machine.as_error(machine.fixed[key])
    return text


def _plugin_asks() -> bool:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in (__name__, "os", "collections.abc", "_collections_abc"):
        frame = frame.f_back
    return host.is_plugins(frame.f_code.co_filename)


class Environ(MutableMapping[Any, Any]):
    def __init__(self, kind: type[str] | type[bytes]) -> None:
        self._kind = kind

    def _inward(self, text: Any) -> str:
        if not isinstance(text, self._kind):
            raise TypeError(f"{self._kind.__name__} expected, not {type(text).__name__}")
        return str(os.fsdecode(text))

    def _outward(self, text: str) -> str | bytes:
        return text if self._kind is str else os.fsencode(text)

    def __getitem__(self, name: Any) -> str | bytes:
        if (text := _lookup(self._inward(name))) is None:
            raise KeyError(name)
        return self._outward(text)

    def __setitem__(self, name: Any, text: Any) -> None:
        putenv(self._inward(name), self._inward(text))

    def __delitem__(self, name: Any) -> None:
        self[name]
        unsetenv(name)

    def __iter__(self) -> Iterator[str | bytes]:
        return map(self._outward, current())

    def __len__(self) -> int:
        return len(current())

    def __repr__(self) -> str:
        return f"environ({self.copy()!r})"

    def copy(self) -> dict[Any, Any]:
        return current() if self._kind is str else dict(self)

    def __or__(self, other: Mapping[Any, Any]) -> dict[Any, Any]:
        return {**self, **other}

    def __ror__(self, other: Mapping[Any, Any]) -> dict[Any, Any]:
        return {**other, **self}

    def __ior__(self, other: Mapping[Any, Any]) -> "Environ":
        self.update(other)
        return self


def putenv(name: str | bytes, text: str | bytes, /) -> None:
    host.touch()
    name, text = os.fsdecode(name), os.fsdecode(text)
    if "\0" in name + text:
        raise ValueError("embedded null byte")
    if not name or "=" in name:
        raise ValueError("illegal environment variable name")
    changes[name] = text


def unsetenv(name: str | bytes, /) -> None:
    host.touch()
    changes[os.fsdecode(name)] = None


def install() -> None:
    vars(os).update(environ=Environ(str), environb=Environ(bytes), putenv=putenv, unsetenv=unsetenv)
