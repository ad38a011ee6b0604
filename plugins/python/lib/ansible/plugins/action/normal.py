"""The action of a module that has none of its own."""

from collections.abc import Mapping
from typing import Any

from ansible.plugins.action import ActionBase, Result


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        return {**super().run(tmp, task_vars), **self._execute_module()}
