"""Ansible's filters of numbers and sets."""

from collections.abc import Callable
from typing import Any

from wasible.templating import calls
from wasible.templating.exports import export


def _taking_environment(name: str) -> Callable[..., Any]:
    return lambda environment, *args, **options: calls.function("filter", f"ansible.builtin.{name}")(*args, **options)


unique, intersect, difference, symmetric_difference, union = map(
    _taking_environment, ("unique", "intersect", "difference", "symmetric_difference", "union")
)

export(globals(), "filter", "logarithm=log power=pow inversepower=root human_readable human_to_bytes rekey_on_member")
