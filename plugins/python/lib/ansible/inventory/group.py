"""A group."""

from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.entity import Entity, reached
from ansible.inventory.host import Host


def to_safe_group_name(name: str, replacer: str = "_", force: bool = False, silent: bool = False) -> str:
    """The host warns of a name that stays invalid."""
    if not name or not constants.INVALID_VARIABLE_NAMES.search(name):
        return name
    if force or constants.TRANSFORM_INVALID_GROUP_CHARS not in ("never", "ignore"):
        return constants.INVALID_VARIABLE_NAMES.sub(replacer, name)
    return name


class Group(Entity):
    def __init__(self, name: str = "") -> None:
        super().__init__(to_safe_group_name(name))
        self.priority = 1
        self.hosts: list[Host] = []
        self.child_groups: list[Group] = []
        self.parent_groups: list[Group] = []

    @property
    def depth(self) -> int:
        """It is the length of the longest way down to the group."""
        depth, above = 0, set(self.parent_groups)
        while above:
            depth, above = depth + 1, {parent for group in above for parent in group.parent_groups}
        return depth

    @property
    def host_names(self) -> set[str]:
        return {host.name for host in self.hosts}

    def get_ancestors(self) -> "set[Group]":
        return set(reached(self.parent_groups, lambda group: group.parent_groups))

    def get_descendants(self, include_self: bool = False, preserve_ordering: bool = False) -> "list[Group] | set[Group]":
        found = reached([self] if include_self else self.child_groups, lambda group: group.child_groups)
        return found if preserve_ordering else set(found)

    def get_hosts(self) -> list[Host]:
        below = self.get_descendants(include_self=True, preserve_ordering=True)
        return list(dict.fromkeys(host for group in below for host in group.hosts))

    def add_child_group(self, group: "Group") -> bool:
        if self in group.parent_groups:
            return False
        if group is self or group in self.get_ancestors():
            raise AnsibleError(f"Adding group '{group.name}' as child to '{self.name}' creates a recursive dependency loop.")
        self.child_groups.append(group)
        group.parent_groups.append(self)
        return True

    def add_host(self, host: Host) -> bool:
        if self in host.direct_groups:
            return False
        self.hosts.append(host)
        host.direct_groups.append(self)
        return True

    def remove_host(self, host: Host) -> bool:
        if self not in host.direct_groups:
            return False
        self.hosts.remove(host)
        host.direct_groups.remove(self)
        return True

    def set_variable(self, key: str, value: Any) -> None:
        if key == "ansible_group_priority":
            self.set_priority(value)
        else:
            super().set_variable(key, value)

    def set_priority(self, priority: int | str) -> None:
        self.priority = int(priority)

    def get_vars(self) -> dict[str, Any]:
        return dict(self.vars)

    def clear_hosts_cache(self) -> None:
        """Nothing is cached."""
