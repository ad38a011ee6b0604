"""Vars plugins. One instance serves the whole run."""

import functools
from typing import Any

from ansible.inventory.host import Host
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.vars import BaseVarsPlugin

from wasible import inventory, plugin, traits

ON_CONTROLLER = True

_mirror: inventory.Mirror  # the host sends the inventory whenever it has changed
_loader = DataLoader()


def describe() -> dict[str, Any]:
    return {"traits": traits.of(plugin.load().VarsModule)}


@functools.cache
def _instance() -> Any:
    return plugin.load().VarsModule()


def run(request: dict[str, Any]) -> object:
    global _mirror
    given, source = request["options"], _instance()
    if "inventory" in given:
        _mirror = inventory.Mirror(given["inventory"])
    if given.get("asks_stage"):
        return source.get_option("stage") if isinstance(source, BaseVarsPlugin) and source.has_option("stage") else None
    name, data = given["name"], _mirror.data
    entity = data.groups[name] if given["is_group"] else data.get_host(name) or Host(name)
    if not hasattr(source, "get_vars"):  # the form that came before it
        return source.get_group_vars(name) if given["is_group"] else source.get_host_vars(name)
    return source.get_vars(_loader, given["path"], [entity])
