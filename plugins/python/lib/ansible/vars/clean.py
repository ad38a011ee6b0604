"""Taking Ansible's own keys out of results."""

import copy
from typing import Any

module_response_deepcopy = copy.deepcopy


def remove_internal_keys(data: dict[Any, Any]) -> None:
    for key in [key for key in data if str(key).startswith("_ansible_")]:
        del data[key]


def strip_internal_keys(dirty: Any, exceptions: Any = None) -> Any:
    """It changes the value, at every depth, and returns it."""
    if isinstance(dirty, dict):
        for key in [key for key in dirty if str(key).startswith("_ansible_") and key not in (exceptions or ())]:
            del dirty[key]
    for item in dirty.values() if isinstance(dirty, dict) else dirty if isinstance(dirty, list) else ():
        strip_internal_keys(item, exceptions)
    return dirty
