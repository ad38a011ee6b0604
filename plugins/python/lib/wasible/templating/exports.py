"""Lets a module of Ansible's filters or tests offer the host's under their Python names."""

from collections.abc import Callable
from typing import Any

from wasible.templating import calls


def export(module: dict[str, Any], kind: str, names: str) -> None:
    """Each word is a name, or FUNCTION=NAME. A function that the module has itself is kept. It also gets its FilterModule or TestModule."""
    offered: dict[str, Callable[..., Any]] = {}
    for word in names.split():
        function, _, name = word.partition("=")
        offered[name or function] = module.setdefault(function, calls.function(kind, f"ansible.builtin.{name or function}"))
    class_name = f"{kind.title()}Module"
    module[class_name] = type(class_name, (), {f"{kind}s": lambda self: dict(offered)})
