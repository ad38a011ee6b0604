"""A plugin's DOCUMENTATION, with the fragments that it extends."""

import importlib
from types import ModuleType
from typing import Any

from wasible import host


def _fragment(name: str) -> str | None:
    """A name may end in that of one fragment among several in a file."""
    parts = name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.").split(".")
    package = "ansible.plugins.doc_fragments"
    if len(parts) > 2:
        package, parts = f"ansible_collections.{parts[0]}.{parts[1]}.plugins.doc_fragments", parts[2:]
    for file, member in ((parts, "documentation"), (parts[:-1], parts[-1])):
        try:
            text: str = getattr(importlib.import_module(".".join([package, *file])).ModuleDocFragment, member.upper())
            return text
        except (ImportError, AttributeError):
            continue
    return None


def _extend(own: dict[str, Any], shared: dict[str, Any], is_top: bool = True) -> None:
    """The plugin's own word wins. A fragment may add to an option, as community.sops does with env and ini."""
    for key, value in shared.items():
        if isinstance(own.get(key), dict) and isinstance(value, dict):
            _extend(own[key], value, is_top=False)
        elif isinstance(own.get(key), list) and isinstance(value, list) and is_top:
            own[key] = own[key] + value
        elif key not in own or own[key] is None and is_top:
            own[key] = value


def read(module: ModuleType) -> dict[str, Any]:
    """It raises ValueError for YAML that does not parse."""
    found = host.load_yaml(getattr(module, "DOCUMENTATION", None) or "")
    documentation: dict[str, Any] = found if isinstance(found, dict) else {}
    names = documentation.pop("extends_documentation_fragment", None) or []
    for name in [names] if isinstance(names, str) else names:
        if (text := _fragment(name)) is None:
            documentation.setdefault("missing_fragments", []).append(name)
        else:
            _extend(documentation, host.load_yaml(text) or {})
    for key, constant in (("examples", "EXAMPLES"), ("returns", "RETURN")):
        if isinstance(text := getattr(module, constant, None), str):
            documentation[key] = text
    return documentation
