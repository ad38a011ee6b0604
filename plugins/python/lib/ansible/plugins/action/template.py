"""The template action. The host renders only a file that the task has named, so any other is rendered here."""

import os
import tempfile
from collections.abc import Mapping
from typing import Any

from ansible.config.manager import ensure_type
from ansible.errors import AnsibleActionFail, AnsibleError
from ansible.plugins.action import ActionBase, Result, copy
from wasible import host, variables
from wasible.templating import file_vars, syntax


class ActionModule(ActionBase):
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        args, names = dict(self._task.args), self._templar.available_variables if task_vars is None else task_vars
        if not args.get("src") or not args.get("dest"):
            raise AnsibleActionFail("src and dest are required")
        if args["src"] == host.request.get("options", {}).get("src") and isinstance(names, variables.Variables) and names.is_untouched():
            return self._run_on_host("ansible.builtin.template", args)
        overrides = syntax.known(args)
        for name in ("trim_blocks", "lstrip_blocks"):
            overrides[name] = ensure_type(args.get(name), "bool")
        overrides["newline_sequence"] = args.get("newline_sequence", "\n").replace("\\n", "\n").replace("\\r", "\r")
        try:
            source = self._find_needle("templates", args["src"])
            templar = self._templar.copy_with_new_env(available_variables=names)
            text = file_vars.render_file(templar, source, {"template_destpath": args["dest"]}, overrides)
        except AnsibleError as error:
            raise AnsibleActionFail(f"{type(error).__name__}: {error}") from None
        if args.get("mode") == "preserve":
            args["mode"] = f"0{os.stat(source).st_mode & 0o7777:03o}"
        with tempfile.TemporaryDirectory() as folder:
            args["src"] = os.path.join(folder, os.path.basename(source))
            with open(args["src"], "wb") as file:
                file.write(("" if text is None else str(text)).encode(args.pop("output_encoding", None) or "utf-8", "surrogateescape"))
            return copy.send(self, {name: value for name, value in args.items() if name not in overrides})
