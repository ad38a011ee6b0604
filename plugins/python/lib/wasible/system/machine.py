"""Operations on the plugin's machine, which is the target for a module and the controller for the rest."""

import errno
import os
import re
from collections.abc import Callable
from typing import Any

from wasible import host
from wasible.host import Op, Result
from wasible.system import errors
from wasible.wire import as_bytes

_QUERIES = frozenset(("stat", "read", "list", "glob", "resolve", "which", "identity", "env"))
_WORDED = re.compile(r"\[Errno (\d+)\] ([^:]*)")
_NAMES = {"not_found": "ENOENT", "permission": "EACCES", "conflict": "EEXIST", "timeout": "ETIMEDOUT", "invalid": "EINVAL"}

HOME = "/wasible-home"  # stands for ~ in a path that a library has expanded for an image

known: dict[object, Any] = {}  # answers that hold until something changes
fixed: dict[str, Any] = {}  # those that hold for the whole request
unstarted: list[Callable[[], None]] = []  # starts a command that must have run before the machine is asked anything more
at_end: list[Callable[[], None]] = []


class Refused(PermissionError, host.HostError):
    """The gate's refusal. It has no errno, so that code which expects EACCES does not pass over it."""

    def __init__(self, message: str) -> None:
        PermissionError.__init__(self, message)
        self.strerror = message
        self.code, self.message = "refused", message

    def __str__(self) -> str:
        return self.message


class Stopped(BaseException):
    """Ends a module that must not go on as if a command had merely failed."""


def send(*ops: Op) -> list[Result]:
    """Makes one round trip."""
    start_commands()
    if host.on_controller:
        return host.batch(*({**op, "controller": True} for op in ops))
    if any(op["op"] not in _QUERIES for op in ops):
        known.clear()
    if "env" in fixed or host.phase is not host.Phase.RUNNING:
        return host.batch(*ops)
    # Nearly every module wants these two, so they go along with whatever comes first.
    fixed["identity"], fixed["env"], *results = host.batch({"op": "identity"}, {"op": "env"}, *ops)
    return results


def start_commands() -> None:
    while unstarted:
        unstarted.pop(0)()


def as_error(failure: dict[str, str], path: object = None, other: object = None) -> OSError:
    code, message = failure["code"], failure.get("message", "")
    if code == "refused":
        return Refused(message)
    if worded := _WORDED.match(message):
        return errors.error(errors.number_of(worded[2]) or int(worded[1]), path, other)
    number = getattr(errno, _NAMES.get(code, "EIO"))
    return errors.error(number, path, other) if code in ("not_found", "permission", "conflict") else OSError(number, message)


def checked(result: Result, path: object = None, other: object = None) -> Result:
    if "error" in result:
        raise as_error(result["error"], path, other)
    return result


def do(op: str, shown: object = None, /, **fields: object) -> Result:
    """Sends one operation. Its failure is an OSError about the file that is shown."""
    return checked(send({"op": op, **fields})[0], shown)


def on_target(op: str, /, **fields: object) -> Result:
    """Is do for a plugin on the controller that must reach its task's host."""
    return checked(host.batch({"op": op, **fields})[0], fields.get("path"))


def remember(key: object, answer: object, path: str = "") -> None:
    """Other plugins change the controller unseen, and the kernel's files change by themselves."""
    if not host.on_controller and not path.startswith(("/proc/", "/sys/", "/dev/")):
        known[key] = answer


def constant(op: str) -> Result:
    """Returns the result of identity or env."""
    host.touch()
    if op not in fixed:
        if host.on_controller:
            fixed[op] = host.batch({"op": op, "controller": True})[0]
        else:
            fixed["identity"], fixed["env"] = host.batch({"op": "identity"}, {"op": "env"})
    result: Result = fixed[op]
    return result


def identity() -> dict[str, Any]:
    blank = {"user": "", "uid": 0, "gid": 0, "home": "/", "dir": "/", "umask": 0o22}
    return blank | checked(constant("identity"))["identity"] if host.touch() else blank


def getcwd() -> str:
    folder: str = fixed.get("cwd") or identity()["dir"]
    return folder


def umask() -> int:
    mask: int = fixed["umask"] if "umask" in fixed else identity()["umask"]
    return mask


def absolute(path: Any) -> str:
    """Leaves .. alone, since it may follow a link."""
    name = os.fsdecode(path)
    if "\0" in name:
        raise ValueError("embedded null byte")
    if not name:
        raise errors.error(errno.ENOENT, path)
    if name.startswith(HOME):
        name = os.path.expanduser("~") + name[len(HOME) :]
    name = name if name[0] == "/" else f"{getcwd()}/{name}"
    if "//" in name or "/./" in name:
        name = re.sub(r"/(\.?/)+", "/", name)
    return name


def like(given: Any, name: str) -> Any:
    """Returns a name as bytes if the caller has given bytes."""
    return os.fsencode(name) if isinstance(os.fspath(given), bytes) else name


def tool(*argv: str, shown: object = None, **fields: object) -> bytes:
    """Runs a standard command where there is no operation, and takes its complaint for the system's."""
    result = send({"op": "exec", "argv": list(argv), "env": {"LC_ALL": "C"}, **fields})[0]
    if result.get("error", {}).get("code") == "not_found" and host.phase is host.Phase.RUNNING:
        raise host.Unsupported(f"Doing without the program {argv[0]}", "Install it on the host")
    if checked(result).get("rc"):
        complaint = as_bytes(result.get("stderr")).decode(errors="replace").strip()
        number = errors.number_of(complaint.partition("\n")[0].rpartition(": ")[2])
        raise errors.error(number, shown) if number else OSError(errno.EIO, complaint or f"{argv[0]} has failed")
    return as_bytes(result.get("stdout"))
