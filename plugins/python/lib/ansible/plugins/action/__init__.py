"""The base class of actions."""

import abc
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleActionFail, AnsibleActionSkip, AnsibleError
from ansible.utils.display import Display
from wasible import host, wire

display = Display()
Result = dict[str, Any]


class ActionBase(abc.ABC):
    TRANSFERS_FILES = False
    BYPASS_HOST_LOOP = False
    _VALID_ARGS: frozenset[str] = frozenset()
    _requires_connection = _supports_check_mode = True
    _supports_async = False

    def __init__(self, task: Any, connection: Any, play_context: Any, loader: Any, templar: Any, shared_loader_obj: Any = None) -> None:
        self._task, self._connection, self._play_context = task, connection, play_context
        self._loader, self._templar, self._shared_loader_obj = loader, templar, shared_loader_obj
        self._display = display
        if self.BYPASS_HOST_LOOP:
            raise host.Unsupported("BYPASS_HOST_LOOP", "Take it out of the action, and put run_once on the task")

    @abc.abstractmethod
    def run(self, tmp: str | None = None, task_vars: Mapping[str, Any] | None = None) -> Result:
        if self._task.check_mode and not self._supports_check_mode:
            raise AnsibleActionSkip("check mode is not supported for this task.")
        if self._VALID_ARGS and (unknown := [name for name in self._task.args if name not in self._VALID_ARGS]):
            raise AnsibleActionFail(f"Invalid options for {self._task.action}: {','.join(unknown)}")
        self._connection._shell.transfers_files |= self.TRANSFERS_FILES
        return {}

    def cleanup(self, force: bool = False) -> None:  # noqa: B027
        """The host removes a task's temporary folders."""

    def validate_argument_spec(self, argument_spec: Mapping[str, Any] | None = None, **rules: Any) -> tuple[Any, Result]:
        from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
        from ansible.module_utils.errors import UnsupportedError

        outcome = ArgumentSpecValidator(argument_spec, **rules).validate(dict(self._task.args))
        if outcome.error_messages:
            is_unsupported = isinstance(outcome.errors[0], UnsupportedError)
            raise AnsibleActionFail(f"Unsupported parameters for ({self._task.action}) module: " * is_unsupported + outcome.errors.msg)
        return outcome, {**self._task.args, **outcome.validated_parameters}

    def _run_on_host(self, name: str, args: Mapping[str, Any], only_module: bool = False) -> Result:
        options = {key: value for key, value in args.items() if not key.startswith("_ansible_")}
        if "_raw_params" in options and name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.") in (
            "command",
            "shell",
            "script",
            "raw",
        ):
            options["cmd"] = options.pop("_raw_params")
        answer = host.batch({"op": "module", "name": name, "options": options, "query": bool(self._task.check_mode), "raw": only_module})[0]
        if "error" in answer:
            raise AnsibleError(answer["error"]["message"])
        result: Result = wire.as_data(answer["value"])
        for stream in ("stdout", "stderr"):
            if isinstance(result.get(stream), str):
                result.setdefault(f"{stream}_lines", wire.as_data(result[stream].splitlines()))
        return result

    def _execute_module(self, module_name: str | None = None, module_args: Mapping[str, Any] | None = None, *_: Any, **__: Any) -> Result:
        name, args = module_name or self._task.action, dict(self._task.args if module_args is None else module_args)
        short = name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
        # wasible's copy, file and command each stand for both Ansible's action and its module, so what only the module takes is put in their terms.
        if short in ("copy", "file") and (base := args.pop("_original_basename", None)):
            key = "dest" if "dest" in args else "path"
            if args[key].endswith("/") or host.call("stat", path=args[key], follow=True).get("info", {}).get("type") == "directory":
                args[key] = os.path.join(args[key], base)
        if short == "copy" and "src" in args:
            args["remote_src"] = True
        if short == "command" and args.pop("_uses_shell", False):
            name = "ansible.builtin.shell"
        return self._run_on_host(name, args, only_module=True)

    def _low_level_execute_command(
        self,
        cmd: str,
        sudoable: bool = True,
        in_data: str | bytes | None = None,
        executable: str | None = None,
        encoding_errors: str = "replace",
        chdir: str | None = None,
    ) -> Result:
        status, *streams = self._connection.run([executable or "/bin/sh", "-c", os.fsdecode(cmd)], in_data, chdir, sudoable)
        out, err = (stream.decode(errors="surrogateescape") for stream in streams)
        result: Result = wire.as_data(
            {"rc": status, "stdout": out, "stdout_lines": out.splitlines(), "stderr": err, "stderr_lines": err.splitlines()}
        )
        return result

    def _make_tmp_path(self, remote_user: str | None = None) -> str:
        return str(self._connection._shell.make_tmpdir())

    def _remove_tmp_path(self, tmp_path: str | None, force: bool = False) -> None:
        """It forgets the folder, which the host removes when the task ends."""
        if tmp_path and tmp_path == self._connection._shell.made:
            self._connection._shell.tmpdir = None

    def _transfer_file(self, local_path: str, remote_path: str) -> str:
        self._connection.put_file(local_path, remote_path)
        return remote_path

    def _transfer_data(self, remote_path: str, data: str | bytes | Result) -> str:
        host.call("write", path=remote_path, data=json.dumps(data) if isinstance(data, dict) else data)
        return remote_path

    def _fixup_perms2(self, remote_paths: Iterable[str], remote_user: str | None = None, execute: bool = True) -> Iterable[str]:
        """The files are the task's user's already."""
        if execute:
            for result in host.batch(*({"op": "attrs", "path": path, "mode": 0o700} for path in remote_paths)):
                host.checked(result)
        return remote_paths

    def _remote_file_exists(self, path: str) -> bool:
        return "type" in host.call("stat", path=path, follow=True).get("info", {})

    def _remote_expand_user(self, path: str, sudoable: bool = True, pathsep: str | None = None) -> str:
        first, slash, rest = path.partition("/")
        if first == "~":
            first = host.call("identity")["identity"]["home"]
        elif first.startswith("~"):
            entry = self._connection.run(["getent", "passwd", first[1:]])[1].decode().split(":")
            first = entry[5] if len(entry) > 5 else first
        return first + slash + rest

    def _execute_remote_stat(self, path: str, all_vars: object = None, follow: bool = False, tmp: object = None, checksum: bool = True) -> Result:
        result = self._execute_module("ansible.builtin.stat", {"path": path, "follow": follow, "get_checksum": checksum})
        if result.get("failed"):
            raise AnsibleError(f"Failed to get information on remote file ({path}): {result.get('msg')}")
        return {"checksum": "" if result["stat"]["exists"] else "1", **result["stat"]}

    def _find_needle(self, dirname: str, needle: str) -> str:
        return str(self._loader.path_dwim_relative_stack(self._task.get_search_path(), dirname, needle))

    def _get_remote_user(self) -> str | None:
        user: str | None = self._play_context.remote_user
        return user
