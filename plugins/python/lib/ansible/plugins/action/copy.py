"""The copy action. The host's does the work."""

import os
from collections.abc import Mapping
from typing import Any

from ansible.config.manager import ensure_type
from ansible.plugins.action import ActionBase, Result
from wasible import system


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        return {**super().run(tmp, task_vars), **send(self, self._task.args)}


def send(action: ActionBase, args: Mapping[str, Any]) -> Result:
    source = args.get("src")
    if source and not ensure_type(args.get("remote_src"), "bool") and os.path.isabs(source):
        args = {**args, "src": os.path.join(system.real_path(source), "") if source.endswith("/") else system.real_path(source)}
    return action._run_on_host("ansible.builtin.copy", args)
