"""Which text is a template, and which is only data."""

from types import ModuleType
from typing import Any

import _boot

from wasible import plugin, wire

# Set once a plugin imports trust_as_template. One that was written before 2.19 marks nothing, and still expects its templates to render.
is_known = False


class Trusted(str):
    __slots__ = ()


def mark(value: Any) -> Any:
    """Marks all the text in a value as templates."""
    if isinstance(value, str):
        return Trusted(value) if wire.looks_like_template(value) else str.__str__(value)
    if isinstance(value, list):
        return [mark(item) for item in value]
    if isinstance(value, dict):
        return {key: mark(item) for key, item in value.items()}
    return value


def may_render(text: str) -> bool:
    if hasattr(text, "__UNSAFE__"):
        return False
    # An inventory's own configuration is always trusted.
    return isinstance(text, Trusted) or not is_known or plugin.header()["kind"] == "inventory"


def _teach_yaml(module: ModuleType) -> None:
    """PyYAML would refuse marked text, or write it as a Python object."""
    for representer in (module.SafeRepresenter, module.Representer):
        for kind in (wire.Data, Trusted):
            representer.add_representer(kind, lambda dumper, text: dumper.represent_str(str.__str__(text)))


_boot.after_import["yaml.representer"] = _teach_yaml
