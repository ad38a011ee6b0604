"""The include_vars action, for one file. What it returns ranks as facts do, and is rendered at once."""

from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase, Result
from ansible.utils.vars import combine_vars
from wasible import host


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        args = self._task.args
        if others := set(args) - {"file", "_raw_params", "name"}:
            raise host.Unsupported(f"include_vars with {', '.join(sorted(others))} inside an action", "Use an include_vars task")
        path = self._find_needle("vars", args.get("file") or args["_raw_params"])
        loaded = self._loader.load_from_file(path, trusted_as_template=True) or {}
        if not isinstance(loaded, dict):
            raise AnsibleActionFail(f"{path} must be stored as a dictionary/hash")
        facts = {args["name"]: loaded} if args.get("name") else loaded
        templar = self._templar.copy_with_new_env(
            available_variables=combine_vars(task_vars or self._templar.available_variables, facts, merge=False)
        )
        return {"changed": False, "ansible_facts": templar.template(facts), "ansible_included_var_files": [path]}
