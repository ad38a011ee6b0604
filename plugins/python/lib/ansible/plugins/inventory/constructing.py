"""The options compose, groups and keyed_groups."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.inventory import group
from ansible.inventory.data import InventoryData
from ansible.template import Templar
from ansible.utils.vars import combine_vars
from wasible import generation, trust


def to_safe_group_name(name: str) -> str:
    return group.to_safe_group_name(name, force=True)


def _key_names(key: Any, rule: Mapping[str, Any], separator: str) -> list[str]:
    """Returns the names, without their prefix, that the value of a key gives."""
    default, trailing = rule.get("default_value"), rule.get("trailing_separator")
    if default is not None and trailing is not None:
        raise AnsibleParserError("parameters are mutually exclusive for keyed groups: default_value|trailing_separator")

    def is_empty(value: object) -> bool:
        return value == "" or value is None and generation.is_new()

    def filled(value: object) -> object:
        return default if default is not None and is_empty(value) else value

    if isinstance(key, Mapping):
        return [f"{name}" if trailing is False and is_empty(value) else f"{name}{separator}{filled(value)}" for name, value in key.items()]
    if isinstance(key, list):
        return [f"{filled(item)}" for item in key]
    if key and not isinstance(key, str):
        raise AnsibleParserError(f"Invalid group name format, expected a string or a list of them or dictionary, got: {type(key)}")
    return [f"{filled(key)}"] if key or default is not None and is_empty(key) else []


class Constructable:
    """Without strict, an expression that fails is passed over. What the sandbox lacks or refuses is no AnsibleError, and never is."""

    inventory: InventoryData
    templar: Templar
    has_option: Any
    get_option: Any
    _sanitize_group_name: Any
    _vars: dict[str, Any]

    def _optional(self, name: str, default: bool) -> bool:
        return bool(self.get_option(name)) if self.has_option(name) else default

    def _with_host_vars(self, variables: Mapping[str, Any], host: str, fetch_hostvars: bool) -> Any:
        found = self.inventory.get_host(host) if fetch_hostvars else None
        return variables if found is None else combine_vars(variables, found.get_vars())

    def _compose(self, template: str, variables: Mapping[str, Any], disable_lookups: bool = True) -> Any:
        self.templar.available_variables = combine_vars(variables, self._vars) if self._optional("use_extra_vars", False) else variables
        return self.templar.template(trust.Trusted(f"{{{{ {template} }}}}"), disable_lookups=disable_lookups and not generation.is_new())

    def _set_composite_vars(self, compose: Mapping[str, str] | None, variables: Mapping[str, Any], host: str, strict: bool = False) -> None:
        for name, expression in compose.items() if isinstance(compose, Mapping) else ():
            try:
                value = self._compose(expression, variables)
            except AnsibleError as error:
                if strict:
                    raise AnsibleError(f"Could not set {name} for host {host}: {error}") from None
            else:
                self.inventory.set_variable(host, name, value)

    def _add_host_to_composed_groups(
        self, groups: Mapping[str, str] | None, variables: Mapping[str, Any], host: str, strict: bool = False, fetch_hostvars: bool = True
    ) -> None:
        if not groups or not isinstance(groups, Mapping):
            return
        self.templar.available_variables = self._with_host_vars(variables, host, fetch_hostvars)
        for name, condition in groups.items():
            try:
                holds = self.templar._evaluate_conditional(condition if generation.is_new() else f"true if ({condition}) else false")
            except AnsibleError as error:
                if strict:
                    raise AnsibleParserError(f"Could not add host {host} to group {name}: {error}") from None
                continue
            if holds:
                self.inventory.add_child(self.inventory.add_group(self._sanitize_group_name(name)), host)

    def _add_host_to_keyed_groups(
        self, keys: list[Any] | None, variables: Mapping[str, Any], host: str, strict: bool = False, fetch_hostvars: bool = True
    ) -> None:
        for rule in keys if isinstance(keys, list) else ():
            if not rule or not isinstance(rule, Mapping):
                raise AnsibleParserError(f"Invalid keyed group entry, it must be a dictionary: {rule} ")
            try:
                key = self._compose(rule.get("key", ""), self._with_host_vars(variables, host, fetch_hostvars))
                parent = self.templar.template(rule.get("parent_group")) if key or rule.get("default_value") is not None else None
            except AnsibleError as error:
                if strict:
                    raise AnsibleParserError(f"Could not generate group for host {host} from {rule.get('key')} entry: {error}") from None
                continue
            if not self._join_by_key(host, key, rule, parent) and strict and key not in ([], {}):
                raise AnsibleParserError(f"No key or key resulted empty for {rule.get('key')} in host {host}, invalid entry")

    def _join_by_key(self, host: str, key: Any, rule: Mapping[str, Any], parent: str | None) -> bool:
        prefix, separator = rule.get("prefix", ""), rule.get("separator", "_")
        start = f"{prefix}{separator}" if prefix != "" or self._optional("leading_separator", True) else ""
        names = _key_names(key, rule, separator)
        for name in names:
            joined = self.inventory.add_group(self._sanitize_group_name(start + name))
            self.inventory.add_host(host, joined)
            if parent:
                self.inventory.add_child(self.inventory.add_group(self._sanitize_group_name(parent)), joined)
        return bool(names)
