"""Lookups."""

from collections.abc import Iterable, Mapping
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar

from wasible import ahead, plugin, variables, wire

ON_CONTROLLER = True


def describe() -> dict[str, Any]:
    _ = plugin.load().LookupModule
    ahead.import_what_is_mentioned()
    return {}


def run(request: dict[str, Any]) -> object:
    loader, names = DataLoader(), variables.Variables()
    lookup = plugin.load().LookupModule(loader=loader, templar=Templar(loader, names))
    found = lookup.run(wire.as_data(request.get("args", [])), variables=names, **wire.as_data(request.get("options", {})))
    if isinstance(found, str | bytes | Mapping) or not isinstance(found, Iterable):
        return [] if found is None else [found]
    return list(found)
