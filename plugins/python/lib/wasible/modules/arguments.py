"""Gives a module its arguments, in the way that its source asks for."""

import ast
import datetime
import importlib
import json
import os
import re
import shlex
import sys
import tempfile
import types
from typing import Any

import _boot

from wasible import plugin
from wasible.system import scratch

_INLINE = b"<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
_USES_UTILS = re.compile(rb"from +\.{2,}\S* +import |(from|import) +ansible(_collections\.\w+\.\w+\.plugins)?\.module_utils")


def _main() -> _boot.Loader:
    return _boot.Loader("__main__", _boot.ask("source", "__main__"))


def runs_when_imported() -> bool:
    return not any(isinstance(node, ast.If) and "__main__" in ast.dump(node.test) for node in ast.parse(_main().body).body)


def _plain(value: object) -> object:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    raise TypeError(f"a module cannot be given a value of type {type(value).__name__}")


def _all_of(request: dict[str, Any]) -> dict[str, Any]:
    header = plugin.header()
    own = {
        "check_mode": request.get("check", False), "diff": request.get("diff", False), "verbosity": request.get("verbosity", 0),
        "no_log": False, "debug": False, "version": header["ansible_version"], "module_name": header["name"],
        "shell_executable": "/bin/sh", "keep_remote_files": False, "remote_tmp": "~/.ansible/tmp", "tmpdir": None, "socket": None,
        "syslog_facility": "LOG_USER", "selinux_special_fs": ["fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat"],
    }  # fmt: skip
    return {**request.get("options", {}), **{f"_ansible_{name}": value for name, value in own.items()}}


def _write_file(text: str) -> str:
    fd, path = tempfile.mkstemp(prefix="args")
    with open(fd, "w", errors="surrogateescape") as file:
        file.write(text)
    scratch.held[path].info["is_private"] = True
    return path


def run_with(request: dict[str, Any]) -> None:
    """Runs the module as __main__."""
    given, main = _all_of(request), _main()
    sys.argv = [os.path.basename(main.path)]
    if b"\nfrom ansible.module_utils" in main.body or _USES_UTILS.search(main.body):
        basic: Any = importlib.import_module("ansible.module_utils.basic")
        basic._ANSIBLE_ARGS, basic._ANSIBLE_PROFILE = json.dumps({"ANSIBLE_MODULE_ARGS": given}, default=_plain).encode(), "legacy"
    elif _INLINE in main.body:
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        module.__file__, _boot.by_file[main.shown] = main.path, "__main__"
        exec(compile(main.body.replace(_INLINE, json.dumps(given, default=_plain).encode()), main.shown, "exec"), vars(module))
        return
    elif b"WANT_JSON" in main.body:
        sys.argv.append(_write_file(json.dumps(given, default=_plain)))
    else:
        sys.argv.append(_write_file("".join(f"{name}={shlex.quote(str(value))} " for name, value in given.items())))
    plugin.execute("__main__")
