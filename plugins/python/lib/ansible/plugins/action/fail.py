"""The fail action, which the host has as no module."""

from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase, Result


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        return {"failed": True, "msg": self._task.args.get("msg", "Failed as requested from task")}
