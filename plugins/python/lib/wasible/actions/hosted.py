"""Has the host run a module or another action."""

from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase


class HostedAction(ActionBase):
    name = ""

    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return self._run_on_host(self.name, self._task.args)
