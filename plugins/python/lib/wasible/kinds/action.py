"""Actions."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleAction, AnsibleError
from ansible.parsing.dataloader import DataLoader
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins import loader as loaders
from ansible.template import Templar
from ansible.vars.clean import remove_internal_keys

from wasible import ahead, host, plugin, variables, wire
from wasible.actions.connection import Connection

ON_CONTROLLER = True


def describe() -> dict[str, Any]:
    _ = plugin.load().ActionModule
    ahead.import_what_is_mentioned()
    return {}


def run(request: dict[str, Any]) -> object:
    loader, names, context = DataLoader(), variables.Variables(), PlayContext()
    task = Task.of_request(plugin.header()["name"], wire.as_data(request.get("options", {})))
    action = plugin.load().ActionModule(
        task=task,
        connection=Connection(context),
        play_context=context,
        loader=loader,
        templar=Templar(loader, names),
        shared_loader_obj=loaders,
    )
    try:
        result = action.run(task_vars=names)
    except AnsibleAction as ending:
        result = ending.result
    finally:
        action.cleanup()
    if not isinstance(result, Mapping):
        raise AnsibleError(f"the action returned {type(result).__name__}, not a dict")
    result = dict(result)
    for key, builtin in (("add_host", "add_host"), ("add_group", "group_by"), ("ansible_stats", "set_stats")):
        if key in result:  # the gate would drop it, and the play go on without
            raise host.Unsupported(f"Returning {key}", f"Return the values, and give them to {builtin} in a task of its own")
    remove_internal_keys(result)
    return result
