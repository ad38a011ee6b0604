"""Inventory plugins."""

import contextlib
import importlib
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.plugins.inventory import Constructable

from wasible import inventory, plugin, traits

ON_CONTROLLER = True


def describe() -> dict[str, Any]:
    kind = plugin.load().InventoryModule
    if issubclass(kind, Constructable):
        with contextlib.suppress(ImportError):  # its source may have no expressions
            importlib.import_module("wasible.templating.engine")
    return {"traits": traits.of(kind)}


def run(request: dict[str, Any]) -> object:
    """Returns None for a source that is not the plugin's."""
    given = request["options"]
    reader = plugin.load().InventoryModule()
    if not reader.verify_file(given["source"]):
        return None
    mirror = inventory.Mirror(given["inventory"])
    mirror.data.current_source = given["source"]
    try:
        reader.parse(mirror.data, DataLoader(), given["source"], cache=True)
    except Exception:
        if getattr(reader, "has_foreign_source", False) and not given["is_named"]:
            return None
        raise
    return mirror.content()
