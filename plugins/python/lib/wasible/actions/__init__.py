"""The actions that an action can run."""

import importlib
from typing import Any

_HERE = ("normal", "copy", "template", "debug", "fail", "assert", "set_fact", "include_vars")


def named(name: str) -> Any:
    """Returns the class of an action."""
    from wasible.actions.hosted import HostedAction

    short = name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
    if short in _HERE:
        return importlib.import_module(f"ansible.plugins.action.{short}").ActionModule
    return type("ActionModule", (HostedAction,), {"name": name})
