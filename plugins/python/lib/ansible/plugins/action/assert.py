"""The assert action, which the host has as no module."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase, Result


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        args = self._task.args
        if "that" not in args:
            raise AnsibleActionFail('conditional required in "that" string')
        templar = self._templar.copy_with_new_env(available_variables=task_vars)
        for condition in args["that"] if isinstance(args["that"], list) else [args["that"]]:
            if not templar._evaluate_conditional(condition):
                message = args.get("fail_msg", args.get("msg", "Assertion failed"))
                return {"failed": True, "evaluated_to": False, "assertion": condition, "msg": message}
        return {"changed": False, "msg": args.get("success_msg", "All assertions passed")}
