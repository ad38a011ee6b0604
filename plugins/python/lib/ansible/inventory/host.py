"""A host."""

from typing import TYPE_CHECKING, Any

from ansible.inventory.entity import Entity, reached

if TYPE_CHECKING:
    from ansible.inventory.group import Group


class Host(Entity):
    def __init__(self, name: str = "", port: int | str | None = None, gen_uuid: bool = True) -> None:
        super().__init__(name)
        self.address = self._uuid = name
        self.implicit = False
        self.direct_groups: list[Group] = []
        if port:
            self.set_variable("ansible_port", int(port))

    @property
    def groups(self) -> "list[Group]":
        return reached(self.direct_groups, lambda group: group.parent_groups)

    def get_groups(self) -> "list[Group]":
        return self.groups

    def add_group(self, group: "Group") -> bool:
        return group.add_host(self)

    def remove_group(self, group: "Group") -> bool:
        return group.remove_host(self)

    def get_magic_vars(self) -> dict[str, Any]:
        return {
            "inventory_hostname": self.name,
            "inventory_hostname_short": self.name.split(".")[0],
            "group_names": sorted(group.name for group in self.groups if group.name != "all"),
        }

    def get_vars(self) -> dict[str, Any]:
        return {**self.vars, **self.get_magic_vars()}
