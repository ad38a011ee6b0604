"""The set_fact action, which the host has as no module. What it returns ranks as facts do."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase, Result
from ansible.utils.vars import isidentifier


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        facts = {name: value for name, value in self._task.args.items() if name != "cacheable"}
        if not facts:
            raise AnsibleActionFail("No key/value pairs provided, at least one is required for this action to succeed")
        for name in facts:
            if not isidentifier(name):
                raise AnsibleActionFail(f"The variable name '{name}' is not valid.")
        return {"changed": False, "ansible_facts": facts}
