"""Modules. Each runs as a program would: it is given its arguments, and prints its result."""

import atexit
import gc
import importlib
import io
import json
import os
import sys
import traceback
from typing import Any

import _boot

from wasible import failures, host, plugin, system
from wasible.modules import arguments, results
from wasible.system import descriptors, machine, scratch

ON_CONTROLLER = False

# AnsibleModule imports these only when it comes to need them.
_LATE = (
    "ansible.module_utils._internal._json._profiles._module_legacy_c2m",
    "ansible.module_utils._internal._json._profiles._module_legacy_m2c",
    "ansible.module_utils._internal._json._profiles._fallback_to_str",
)
_MACHINERY = ("/wasible-python/lib/wasible/", "<wasible>", "<frozen importlib")


def _capture(number: int) -> tuple[bytearray, io.TextIOWrapper]:
    printed = bytearray()
    descriptors.add(descriptors.Pipe(printed, os.O_WRONLY), number)
    return printed, open(number, "w", errors="backslashreplace", closefd=False)


def describe() -> dict[str, Any]:
    _, sys.stdout = _capture(1)
    try:
        plugin.load()
    except (ImportError, SyntaxError):
        raise
    except BaseException:
        # One with no main guard has started on its work, and missed its arguments.
        if not arguments.runs_when_imported():
            raise
    if "ansible.module_utils.basic" in sys.modules:
        for name in _LATE:
            if _boot.ask("source", name)[:1] != b"-":
                importlib.import_module(name)
    return {}


def _execute(request: dict[str, Any]) -> tuple[int, BaseException | None]:
    """Returns the exit status, and the exception that has ended it."""
    try:
        try:
            arguments.run_with(request)
        finally:
            atexit._run_exitfuncs()
            system.end()
            scratch.delete_expiring()
    except SystemExit as end:
        if end.code is not None and not isinstance(end.code, int):
            print(end.code, file=sys.stderr, flush=True)
            return 1, None
        return end.code or 0, None
    except BaseException as error:
        return 1, error
    return 0, None


def _trace(error: BaseException) -> list[str]:
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(_MACHINERY)]
    return list(trace.format())


def run(request: dict[str, Any]) -> object:
    gc.set_threshold(50_000)  # most tasks end before that, with all their memory
    (out, sys.stdout), (err, sys.stderr) = _capture(1), _capture(2)
    status, error = _execute(request)
    stdout, stderr = out.decode(errors="surrogateescape"), err.decode(errors="replace")
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    if isinstance(error, machine.Stopped | machine.Refused):
        raise host.HostError("refused", str(error))
    if error is None:
        result = results.parse(stdout, stderr, status)
    else:
        trace = "".join(_trace(error))
        result = {
            "failed": True,
            "msg": failures.describe(error),
            "exception": trace,
            "rc": 1,
            "module_stdout": stdout,
            "module_stderr": stderr + trace,
        }
    if scratch.held:
        scratch.keep_leftovers(json.dumps(result))
    return result
