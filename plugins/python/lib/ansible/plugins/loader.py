"""How one plugin gets another. The host runs the other, under the grants of both."""

import types
from typing import Any, NoReturn

from wasible import host


class _Lookups:
    def get(self, name: str, loader: Any = None, templar: Any = None, **_: object) -> Any:
        from wasible.templating.builtin_lookups import Lookup

        lookup = Lookup(loader, templar)
        lookup.name = name
        return lookup


class _Functions:
    def __init__(self, kind: str) -> None:
        self._kind = kind

    def has_plugin(self, name: str, collection_list: object = None) -> bool:
        from wasible.templating import calls

        return calls.exists(self._kind, name)

    __contains__ = has_plugin

    def get(self, name: str, *_: object, **__: object) -> Any:
        from wasible.templating import calls

        return types.SimpleNamespace(j2_function=calls.function(self._kind, name), ansible_name=name) if name in self else None


class _Absent:
    """A loader that can be imported, and not used."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        raise host.Unsupported(
            f"{self._kind}_loader.{name}",
            f'A plugin cannot look among the {self._kind} plugins; "wasible check" says which of a playbook\'s are missing',
        )


class _Modules(_Absent):
    def has_plugin(self, name: str, collection_list: object = None) -> bool:
        return "error" not in host.batch({"op": "module", "name": name})[0]

    __contains__ = has_plugin

    def find_plugin(self, name: str, *_: object, **__: object) -> str | None:
        """It gives the name in place of a path, since a module's file cannot be read."""
        return name if name in self else None


class _Actions(_Modules):
    def get(self, name: str, *args: Any, collection_list: object = None, **parts: Any) -> Any:
        from wasible import actions

        return actions.named(name)(*args, **parts)


lookup_loader, action_loader = _Lookups(), _Actions("action")
filter_loader, test_loader = _Functions("filter"), _Functions("test")
become_loader, cache_loader, callback_loader = _Absent("become"), _Absent("cache"), _Absent("callback")
connection_loader, fragment_loader, inventory_loader = _Absent("connection"), _Absent("fragment"), _Absent("inventory")
module_loader, shell_loader, vars_loader = _Modules("module"), _Absent("shell"), _Absent("vars")
