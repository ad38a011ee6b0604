"""The debug action, which the host has as no module."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleUndefinedVariable
from ansible.plugins.action import ActionBase, Result


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        args = self._task.args
        if int(args.get("verbosity", 0)) > self._display.verbosity:
            return {"skipped": True, "skipped_reason": "Verbosity threshold not met.", "failed": False}
        if "var" not in args:
            return {"msg": args.get("msg", "Hello world!"), "failed": False}
        try:
            return {args["var"]: self._templar._evaluate(args["var"]), "failed": False}
        except AnsibleUndefinedVariable:
            return {args["var"]: "VARIABLE IS NOT DEFINED!", "failed": False}
