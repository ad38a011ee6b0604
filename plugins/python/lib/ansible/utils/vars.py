"""Combining variables."""

import keyword
from collections.abc import Callable, Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.parsing import vault

_LIST_MERGES: dict[str, Callable[[list[Any], list[Any]], list[Any]]] = {
    "replace": lambda old, new: new,
    "keep": lambda old, new: old,
    "append": lambda old, new: old + new,
    "prepend": lambda old, new: new + old,
    "append_rp": lambda old, new: [item for item in old if item not in new] + new,
    "prepend_rp": lambda old, new: new + [item for item in old if item not in new],
}


def _copy_to_extend(low: Any, high: Any) -> Any:
    if not isinstance(low, Mapping) or not isinstance(high, Mapping):
        raise AnsibleError(f"failed to combine variables, expected dicts but got a '{type(low).__name__}' and a '{type(high).__name__}'")
    return low.copy() if hasattr(low, "copy") else dict(low)


def merge_hash(x: Any, y: Any, recursive: bool = True, list_merge: str = "replace") -> Any:
    if list_merge not in _LIST_MERGES:
        raise AnsibleError(
            "merge_hash: 'list_merge' argument can only be equal to 'replace', 'keep', 'append', 'prepend', 'append_rp' or 'prepend_rp'"
        )
    merged = _copy_to_extend(x, y)
    if isinstance(x, dict) and isinstance(y, dict) and x == y:  # Ansible does not double the lists of equal dicts
        return merged
    for key, new in y.items():
        old = merged.get(key)
        if recursive and isinstance(old, Mapping) and isinstance(new, Mapping):
            new = merge_hash(old, new, recursive, list_merge)
        elif isinstance(old, list) and isinstance(new, list):
            new = _LIST_MERGES[list_merge](old, new)
        merged[key] = new
    return merged


def combine_vars(a: Any, b: Any, merge: bool | None = None) -> Any:
    if merge or merge is None and constants.DEFAULT_HASH_BEHAVIOUR == "merge":
        return merge_hash(a, b)
    combined = _copy_to_extend(a, b)
    combined.update(b.items())
    return combined


def isidentifier(ident: object) -> bool:
    return isinstance(ident, str) and ident.isascii() and ident.isidentifier() and not keyword.iskeyword(ident)


def validate_variable_name(name: object) -> None:
    if not isidentifier(name):
        raise AnsibleError(f"Invalid variable name {name!r}.")


def transform_to_native_types(value: Any, redact: bool = True) -> Any:
    """Takes the marks off the text in a value."""
    if redact:
        vault.cannot_tell_vaulted()
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Mapping):
        return {transform_to_native_types(key, False): transform_to_native_types(item, False) for key, item in value.items()}
    return type(value)(transform_to_native_types(item, False) for item in value) if type(value) in (list, tuple, set) else value
