"""The variables of several groups."""

from collections.abc import Iterable
from typing import Any

from ansible.inventory.group import Group
from ansible.utils.vars import combine_vars


def sort_groups(groups: Iterable[Group]) -> list[Group]:
    """The group whose variables win comes last."""
    return sorted(groups, key=lambda group: (group.depth, group.priority, group.name))


def get_group_vars(groups: Iterable[Group]) -> dict[str, Any]:
    combined: dict[str, Any] = {}
    for group in sort_groups(groups):
        combined = combine_vars(combined, group.vars)
    return combined
