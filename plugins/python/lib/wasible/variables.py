"""A host's variables, each fetched when it is first used. They come rendered."""

import copy
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, NoReturn

from wasible import host, wire

_ABSENT = object()
_VIEWS = ("hostvars", "vars")


def undefined(message: str) -> Any:
    from wasible.undefined import AnsibleUndefined

    return AnsibleUndefined(hint=message)


def is_undefined(value: object) -> bool:
    return hasattr(type(value), "_fail_with_undefined_error")


class Unreadable:
    """Stands for a variable that is withheld or does not render, so that a plugin can pass over it. Any use raises."""

    def __init__(self, name: str, error: dict[str, str]) -> None:
        self.code, self.message = error["code"], f"the variable '{name}': {error['message']}"

    def fail(self, *_: object) -> NoReturn:
        raise host.HostError(self.code, self.message)

    __str__ = __repr__ = __bool__ = __len__ = __iter__ = __next__ = __getitem__ = __eq__ = __int__ = __float__ = fail

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self.fail()


def _value(name: str, result: host.Result) -> Any:
    if (error := result.get("error")) is None:
        return wire.as_data(result.get("value"))
    if error["code"] == "not_found":
        return _ABSENT
    return undefined(error["message"]) if error["code"] == "undefined" else Unreadable(name, error)


class _Source:
    """What the host has answered so far. Copies of Variables share it."""

    def __init__(self, host_name: str) -> None:
        self.host_name = host_name
        self.values: dict[str, Any] = {}
        self.listed: list[str] | None = None

    def fetch(self, *names: str) -> None:
        if wanted := [name for name in names if name not in self.values]:
            results = host.batch(*({"op": "var", "name": name, "host": self.host_name} for name in wanted))
            self.values.update((name, _value(name, result)) for name, result in zip(wanted, results, strict=True))

    def names(self) -> list[str]:
        if self.listed is None:
            self.listed = host.call("vars", host=self.host_name).get("value") or []
        return self.listed


class Variables(MutableMapping[str, Any]):
    """The task's variables, or another host's. Changes stay in the mapping. Make one for each request."""

    def __init__(self, host_name: str = "") -> None:
        self._source = _Source(host_name)
        self._own: dict[str, Any] = {}
        self._is_deep = False
        if not host_name:
            self._source.values.update(hostvars=HostVars(), vars=self | {"vars": _ABSENT})

    def _find(self, name: str) -> Any:
        if name in self._own:
            return self._own[name]
        if not isinstance(name, str) or not name or name in _VIEWS and self._source.host_name:
            return _ABSENT
        self._source.fetch(name)
        value = self._source.values[name]
        if self._is_deep and isinstance(value, list | dict):
            value = self._own[name] = copy.deepcopy(value)
        return value

    def __getitem__(self, name: str) -> Any:
        value = self._find(name)
        if value is _ABSENT:
            raise KeyError(name)
        # A plugin that has listed the names may only be copying them all, as dict() does.
        if isinstance(value, Unreadable) and name not in (self._source.listed or ()):
            value.fail()
        return value

    def get(self, name: str, default: Any = None) -> Any:
        value = self._find(name)
        if isinstance(value, Unreadable):
            value.fail()
        return default if value is _ABSENT else value

    def __contains__(self, name: Any) -> bool:
        value = self._find(name)
        if isinstance(value, Unreadable) and value.code == "refused" and name not in (self._source.listed or ()):
            value.fail()  # whether it is set is withheld too
        return value is not _ABSENT

    def __setitem__(self, name: str, value: Any) -> None:
        self._own[name] = value

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._own[name] = _ABSENT

    def __iter__(self) -> Iterator[str]:
        names = dict.fromkeys([*self._source.names(), *(() if self._source.host_name else _VIEWS), *self._own])
        return (name for name in names if self._own.get(name) is not _ABSENT)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True

    def items(self) -> Any:
        """It takes one call of the host, and leaves out what is withheld."""
        names = list(self)
        self._source.fetch(*(name for name in names if name not in self._own))
        found = ((name, self._find(name)) for name in names)
        return {name: v for name, v in found if v is not _ABSENT and not (isinstance(v, Unreadable) and v.code == "refused")}.items()

    def values(self) -> Any:
        return dict(self.items()).values()

    def is_untouched(self) -> bool:
        """Reports whether these are still just the task's variables."""
        return not self._own and not self._source.host_name

    def copy(self) -> "Variables":
        twin = object.__new__(Variables)
        twin._source, twin._own, twin._is_deep = self._source, dict(self._own), self._is_deep
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> "Variables":
        twin = memo[id(self)] = self.copy()
        twin._own = {name: copy.deepcopy(v, memo) if isinstance(v, list | dict) else v for name, v in self._own.items()}
        twin._is_deep = True
        return twin

    def __or__(self, other: Mapping[str, Any]) -> "Variables":
        twin = self.copy()
        twin.update(other)
        return twin

    def __ror__(self, other: Mapping[str, Any]) -> "Variables":
        return self | {name: value for name, value in other.items() if name not in self}

    def __repr__(self) -> str:
        return repr({name: value for name, value in self.items() if name not in _VIEWS})


class HostVars(Mapping[str, Any]):
    """As in Ansible, a host that does not exist is an undefined value and no KeyError."""

    def __init__(self) -> None:
        self._hosts: dict[str, Variables] = {}

    def __contains__(self, name: object) -> bool:
        if not isinstance(name, str) or not name:
            return False
        if name not in self._hosts:
            self._hosts[name] = Variables(name)
        return "inventory_hostname" in self._hosts[name]

    def __getitem__(self, name: str) -> Any:
        return self._hosts[name] if name in self else undefined(f"\"hostvars['{name}']\" is undefined")

    raw_get = __getitem__

    def __iter__(self) -> Iterator[str]:
        return iter(Variables().get("groups", {}).get("all", ()))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __deepcopy__(self, memo: object) -> "HostVars":
        return self

    def __repr__(self) -> str:
        return repr(dict(self))
