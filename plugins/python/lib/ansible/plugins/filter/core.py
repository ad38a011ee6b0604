"""Ansible's general filters."""

import shlex
from typing import Any

from ansible.errors import AnsibleFilterError
from wasible import generation, variables
from wasible.templating.exports import export


def to_bool(a: Any) -> bool | None:
    if variables.is_undefined(a):
        a._fail_with_undefined_error()
    if a is None and not generation.is_new():
        return None
    return (a.lower() if isinstance(a, str) else a) in ("yes", "on", "1", "true", 1)


def mandatory(a: Any, msg: str | None = None) -> Any:
    if variables.is_undefined(a):
        raise AnsibleFilterError(msg or "Mandatory variable {}not defined.".format(f"'{a._undefined_name}' " if a._undefined_name else ""))
    return a


def type_debug(obj: object) -> str:
    return "str" if isinstance(obj, str) else type(obj).__name__


def quote(a: object) -> str:
    return shlex.quote("" if a is None else str(a))


def ternary(value: Any, true_val: Any, false_val: Any, none_val: Any = None) -> Any:
    return none_val if value is None and none_val is not None else true_val if value else false_val


export(
    globals(),
    "filter",
    """to_bool=bool mandatory type_debug quote ternary b64decode b64encode combine comment flatten fileglob from_json from_yaml from_yaml_all
    path_join regex_escape regex_findall regex_replace regex_search strftime subelements to_datetime to_json to_nice_json to_nice_yaml to_uuid
    to_yaml commonpath dict_to_list_of_dict_key_value_elements=dict2items list_of_dict_key_value_elements_to_dict=items2dict get_hash=hash
    get_encrypted_password=password_hash randomize_list=shuffle""",
)
