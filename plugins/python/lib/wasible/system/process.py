"""Who and where the plugin is, and other processes."""

import _thread
import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from wasible import host
from wasible.system import commands, descriptors, machine
from wasible.wire import as_bytes

_NO_PID = 1 << 22  # Linux gives out none above this


def lacking(what: str) -> Callable[..., NoReturn]:
    def fail(*args: object, **options: object) -> NoReturn:
        raise host.Unsupported(what)

    return fail


def getpid() -> int:
    """Differs between tasks, as names of files rely on. To an image it looks as if the process had forked."""
    if host.phase is not host.Phase.RUNNING:
        return _NO_PID
    return int(vars(getpid).setdefault("number", _NO_PID + 2 + int.from_bytes(os.urandom(2))))


def getgroups() -> list[int]:
    return [int(word) for word in machine.tool("id", "-G", query=True).split()]


def getgrouplist(user: str, group: int, /) -> list[int]:
    return list(dict.fromkeys([group, *map(int, machine.tool("id", "-G", "--", user, query=True).split())]))


def kernel(name: str, flag: str) -> str:
    """Returns one field of uname."""
    if not host.touch():
        return "Linux" if name == "ostype" else ""
    if name not in machine.fixed:
        names = [name] if host.on_controller else ["ostype", "hostname", "osrelease", "version", "arch"]
        for each, result in zip(names, machine.send(*({"op": "read", "path": f"/proc/sys/kernel/{each}"} for each in names)), strict=True):
            machine.fixed[each] = result
    if machine.fixed[name].get("error", {}).get("code") in ("not_found", "permission"):
        machine.fixed[name] = {"data": machine.tool("uname", flag, query=True)}
    return as_bytes(machine.checked(machine.fixed[name]).get("data")).decode().strip()


def hostname() -> str:
    return kernel("hostname", "-n")


def uname() -> os.uname_result:
    if host.on_controller:  # libraries ask only to fill in a User-Agent, and no default grant has the answer
        return os.uname_result(("Linux", "", "", "", "wasm32"))
    return os.uname_result((kernel("ostype", "-s"), hostname(), kernel("osrelease", "-r"), kernel("version", "-v"), kernel("arch", "-m")))


def kill(pid: int, signal: int, /) -> None:
    if pid == getpid():
        if signal:
            raise host.Unsupported("Signalling the plugin's own process")
    elif pid in (0, -1):
        raise host.Unsupported("Signalling the plugin's own process group")
    else:
        machine.tool("sh", "-c", f"kill -{int(signal)} {int(pid)}", query=not signal)


def system(command: Any) -> int:
    result = commands.here(["/bin/sh", "-c", os.fsdecode(command)]).run()
    descriptors.write(1, as_bytes(result.get("stdout")))
    descriptors.write(2, as_bytes(result.get("stderr")))
    status: int = result.get("rc", 0)
    return -status if status < 0 else status << 8


def _detach(*args: int) -> None:
    """A command has a session of its own anyway."""
    if "in child" not in machine.fixed:
        raise host.Unsupported("Starting a session or process group")


def _exit(status: int) -> NoReturn:
    raise SystemExit(status)


def _getloadavg() -> tuple[float, ...]:
    with open("/proc/loadavg") as file:
        return tuple(map(float, file.read().split()[:3]))


def _sysconf(name: str | int, /) -> int:
    if not isinstance(name, str):
        name = {number: word for word, number in os.sysconf_names.items()}[name]
    word = name.removeprefix("SC_")
    return int(machine.tool("getconf", f"_{word}" if word.startswith(("NPROC", "PHYS", "AVPHYS")) else word, query=True))


class _NoFork(host.Unsupported, AttributeError):
    """Libraries ask whether there is one."""


def _missing(name: str) -> NoReturn:
    raise _NoFork("os.fork") if name == "fork" else AttributeError(f"module 'os' has no attribute {name!r}")


def install() -> None:
    vars(sys).update(platform="linux", executable="/wasible-python/there-is-no-python-to-run")
    vars(os)["__getattr__"] = _missing
    for name, field in (("getuid", "uid"), ("geteuid", "uid"), ("getgid", "gid"), ("getegid", "gid"), ("getlogin", "user")):
        setattr(os, name, lambda field=field: machine.identity()[field])
    vars(os).update(getpid=getpid, getgroups=getgroups, getgrouplist=getgrouplist, uname=uname, kill=kill, system=system, _exit=_exit)
    vars(os).update(killpg=lambda group, signal: kill(-group, signal), setsid=_detach, setpgrp=_detach, setpgid=_detach, getloadavg=_getloadavg)
    vars(os).update(sysconf=_sysconf, cpu_count=lambda: 1 if host.on_controller else _sysconf("SC_NPROCESSORS_ONLN"), WNOHANG=1, WUNTRACED=2)
    vars(os).update(
        WIFEXITED=lambda status: not status & 0x7F,
        WIFSIGNALED=lambda status: 0 < status & 0x7F < 0x7F,
        WIFSTOPPED=lambda status: status & 0xFF == 0x7F,
        WEXITSTATUS=lambda status: status >> 8 & 0xFF,
        WSTOPSIG=lambda status: status >> 8 & 0xFF,
        WTERMSIG=lambda status: status & 0x7F,
        waitstatus_to_exitcode=lambda status: -(status & 0x7F) or status >> 8,
        sync=lambda: machine.tool("sync") and None,
    )
    names = (
        "forkpty openpty execv execve wait waitpid getppid getpgid chroot nice setuid seteuid setreuid setgid setegid setregid setgroups initgroups"
    )
    for name in names.split():
        setattr(os, name, lacking(f"os.{name}"))
    for name in ("start_new_thread", "start_new", "start_joinable_thread"):
        setattr(_thread, name, lacking("Starting a thread"))
