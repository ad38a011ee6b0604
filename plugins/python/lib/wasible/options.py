"""Finds the value of each option that a plugin documents."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ansible.config.manager import ensure_type
from ansible.errors import AnsibleOptionsError, AnsibleRequiredOptionError, AnsibleUndefinedVariable

from wasible import generation, host, trust, variables

DEFAULT = "default"

deprecated: list[tuple[str, Any]] = []  # the options in use that are, with what their documentation says of it


class Found(NamedTuple):
    value: Any
    origin: str  # DEFAULT, "Direct", "var: NAME", "keyword: NAME", "env: NAME", or the path of ansible.cfg


class Sources(NamedTuple):
    direct: Mapping[str, Any]
    variables: Mapping[str, Any]
    keywords: Mapping[str, Any]


def _entries(definition: Mapping[str, Any], source: str) -> list[dict[str, Any]]:
    """Of several names the last one wins."""
    return [entry for entry in reversed(definition.get(source) or ()) if isinstance(entry, dict)]


def _variable(all_variables: Mapping[str, Any], name: str) -> Any:
    """One that is named like a connection's password is refused even if it is not set. The gate reports one that is."""
    try:
        return all_variables.get(name)
    except host.HostError as error:
        if error.code == "refused" and name.startswith("ansible_") and name.endswith(("_pass", "_password", "_passphrase", "_private_key")):
            return None
        raise


def _candidates(name: str, definition: Mapping[str, Any], sources: Sources) -> Iterator[Found]:
    for key in (name, *(definition.get("aliases") or ())):
        yield Found(sources.direct.get(key), "Direct")
    for entry in _entries(definition, "vars"):
        yield Found(_variable(sources.variables, entry["name"]), f"var: {entry['name']}")
    for key in (*(entry["name"] for entry in _entries(definition, "keyword")), name):
        yield Found(sources.keywords.get(key), f"keyword: {key}")
    for entry in _entries(definition, "env"):
        result = host.batch({"op": "env", "controller": True, "name": entry["name"]})[0]
        yield Found((result.get("value") or {}).get(entry["name"]), f"env: {entry['name']}")  # the gate reports one that is set and refused
    for entry in _entries(definition, "ini"):
        result = host.batch({"op": "setting", "name": f"{entry.get('section', 'defaults')}.{entry['key']}"})[0]
        if result.get("error", {}).get("code") not in ("not_found", "invalid"):
            yield Found(host.checked(result).get("value", ""), result.get("path", ""))


def _check_choices(label: str, value: Any, definition: Mapping[str, Any]) -> None:
    choices = definition.get("choices")
    if value is None or not choices:
        return
    if not all(item in list(choices) for item in (value if definition.get("type") == "list" else [value])):
        valid = ", ".join(map(str, choices))
        if generation.is_new():
            raise AnsibleOptionsError(f"Invalid value {value!r} for config {label}.")
        raise AnsibleOptionsError(f'Invalid value "{value}" for configuration option "{label}", valid values are: {valid}')


def find(kind: str, plugin: str, name: str, definition: Mapping[str, Any], sources: Sources) -> Found:
    """Returns the option's value, of its type."""
    is_new = generation.is_new()
    label = f"{name!r} for {plugin!r} {kind} plugin" if is_new else f"plugin_type: {kind} plugin: {plugin} setting: {name} "
    found = next((found for found in _candidates(name, definition, sources) if found.value is not None), None)
    if found is None:
        if definition.get("required") and (kind, name) != ("lookup", "_terms"):
            raise AnsibleRequiredOptionError(
                f"Required config {label} not provided." if is_new else f"No setting was provided for required configuration {label}"
            )
        found = Found(trust.mark(definition.get("default")), DEFAULT)  # a copy too, which the plugin may change
    elif definition.get("deprecated"):
        deprecated.append((name, definition["deprecated"]))
    if variables.is_undefined(found.value):
        raise AnsibleUndefinedVariable(found.value._undefined_message)
    try:
        value = ensure_type(found.value, definition.get("type"), found.origin if os.path.isabs(found.origin) else None)
    except ValueError as error:
        if found.value != "" or not found.origin.startswith("env: "):
            prefix = f"Config {label} from {found.origin!r} has an invalid value" if is_new else f"Invalid type for configuration option {label}"
            raise AnsibleOptionsError(f"{prefix}: {error}") from None
        return Found(ensure_type(definition.get("default"), definition.get("type")), DEFAULT)
    _check_choices(label, value, definition)
    return Found(value, found.origin)
