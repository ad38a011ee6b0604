"""The host's inventory as objects, and back. The other side is host/internal/python/sources/content.go."""

import functools
from typing import Any

from ansible.inventory.data import InventoryData
from ansible.inventory.entity import Entity
from ansible.inventory.group import Group
from ansible.inventory.host import Host

from wasible import host

_GROUP_MARK = "group "


def read_vars(owner: str) -> dict[str, Any]:
    """Returns all that is not withheld of a host's variables, or with "" of the extra variables. The gate reports what is."""
    names = host.batch({"op": "vars", "host": owner})[0].get("value") or []
    results = host.batch(*({"op": "var", "host": owner, "name": name} for name in names)) if names else []
    return {name: result.get("value") for name, result in zip(names, results, strict=True) if "error" not in result}


def _fingerprints(variables: dict[str, Any]) -> dict[str, str]:
    """Unlike a comparison, these tell 1 from True, and see a change in place."""
    return {name: repr(value) for name, value in variables.items()}


class Mirror:
    """An InventoryData with the host's hosts and groups, whose variables are fetched when they are used."""

    def __init__(self, content: dict[str, Any]) -> None:
        self.data = data = InventoryData()
        self._before: dict[Entity, dict[str, str]] = {}
        data.hosts, data.groups = {name: Host(name) for name in content["hosts"]}, {}
        for name, member in data.hosts.items():
            member.fetch_vars = functools.partial(self._fetch, member, name)
        for fields in content["groups"]:
            group = data.groups[fields["name"]] = Group()
            group.name, group.priority = fields["name"], fields["priority"]
            group.fetch_vars = functools.partial(self._fetch, group, _GROUP_MARK + group.name)
        for fields in content["groups"]:
            for name in fields["hosts"]:
                data.groups[fields["name"]].add_host(data.hosts[name])
            for name in fields["children"]:
                data.groups[fields["name"]].add_child_group(data.groups[name])
        self._old: set[Entity] = {*data.hosts.values(), *data.groups.values()}

    def _fetch(self, entity: Entity, owner: str) -> dict[str, Any]:
        variables = read_vars(owner)
        self._before[entity] = _fingerprints(variables)
        return variables

    def _member(self, entity: Entity, before: dict[str, str]) -> dict[str, Any]:
        now, before = entity.known_vars or {}, self._before.get(entity, before)
        return {
            "name": entity.name,
            "is_new": entity not in self._old,
            "set": {name: value for name, value in now.items() if name not in before or before[name] != repr(value)},
            "unset": [name for name in self._before.get(entity, ()) if name not in now],
        }

    def content(self) -> dict[str, Any]:
        """Returns all hosts and groups, with the variables that have changed."""
        given_by_host = _fingerprints(self.data.source_vars())
        groups = [
            self._member(group, {})
            | {"priority": group.priority, "hosts": [h.name for h in group.hosts], "children": [g.name for g in group.child_groups]}
            for group in self.data.groups.values()
        ]
        return {"hosts": [self._member(member, given_by_host) for member in self.data.hosts.values()], "groups": groups}
