"""The inventory that a plugin adds to."""

import os
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.group import Group, to_safe_group_name
from ansible.inventory.host import Host


def _check_name(kind: str, name: object) -> None:
    if not name:
        raise AnsibleError(f"Invalid empty {kind} name provided: {name}")
    if not isinstance(name, str):
        raise AnsibleError(f"Invalid {kind} name supplied, expected a string but got {type(name)} for {name}")


class InventoryData:
    def __init__(self) -> None:
        self.hosts: dict[str, Host] = {}
        self.groups = {name: Group(name) for name in ("all", "ungrouped")}
        self.groups["all"].add_child_group(self.groups["ungrouped"])
        self.localhost: Host | None = None
        self.current_source: str | None = None
        self.processed_sources: list[str] = []

    def source_vars(self) -> dict[str, Any]:
        """Returns the variables that each new host starts with."""
        source = self.current_source
        return {"inventory_file": source, "inventory_dir": os.path.dirname(source) if source and os.path.isabs(source) else None}

    def _group(self, name: str) -> Group:
        if name not in self.groups:
            raise AnsibleError(f"Could not find group {name} in inventory")
        return self.groups[name]

    def add_group(self, group: str) -> str:
        _check_name("group", group)
        name = group if group in self.groups else to_safe_group_name(group)
        if name not in self.groups:
            self.groups[name] = Group(name)
        return name

    def remove_group(self, group: str) -> None:
        if (gone := self.groups.pop(group, None)) is None:
            return
        for host in gone.hosts:
            host.direct_groups.remove(gone)
        for parent in gone.parent_groups:
            parent.child_groups.remove(gone)
        for child in gone.child_groups:
            child.parent_groups.remove(gone)

    def add_host(self, host: str, group: str | None = None, port: int | str | None = None) -> str:
        _check_name("host", host)
        target = self._group(group) if group else None
        if host not in self.hosts:
            self.hosts[host] = Host(host, port)
            self.hosts[host].vars.update(self.source_vars())
            if host in constants.LOCALHOST and (self.localhost is None or self.localhost.implicit):
                self.localhost = self.hosts[host]
        if target is not None:
            target.add_host(self.hosts[host])
        return host

    def remove_host(self, host: Host) -> None:
        if (gone := self.hosts.pop(host.name, None)) is not None:
            for group in list(gone.direct_groups):
                group.remove_host(gone)

    def get_host(self, hostname: str) -> Host | None:
        if hostname in self.hosts or hostname not in constants.LOCALHOST:
            return self.hosts.get(hostname)
        if self.localhost is None:
            self.localhost = Host(hostname)
            self.localhost.implicit, self.localhost.address = True, "127.0.0.1"
            self.localhost.set_variable("ansible_connection", "local")
        return self.localhost

    def set_variable(self, entity: str, varname: str, value: Any) -> None:
        found = self.groups.get(entity) or self.hosts.get(entity)
        if found is None:
            raise AnsibleError(f"Could not identify group or host named {entity}")
        found.set_variable(varname, value)

    def add_child(self, group: str, child: str) -> bool:
        if group not in self.groups:
            raise AnsibleError(f"{group} is not a known group")
        if child in self.groups:
            return self.groups[group].add_child_group(self.groups[child])
        if child in self.hosts:
            return self.groups[group].add_host(self.hosts[child])
        raise AnsibleError(f"{child} is not a known host nor group")

    def get_groups_dict(self) -> dict[str, list[str]]:
        return {name: [host.name for host in group.get_hosts()] for name, group in self.groups.items()}

    def reconcile_inventory(self) -> None:
        """Puts groups without a parent under all, and only hosts without a group in ungrouped."""
        everyone, ungrouped = self.groups["all"], self.groups["ungrouped"]
        for group in self.groups.values():
            if group is not everyone and not group.parent_groups:
                everyone.add_child_group(group)
        for host in self.hosts.values():
            if set(host.direct_groups) <= {everyone, ungrouped}:
                ungrouped.add_host(host)
            else:
                ungrouped.remove_host(host)
