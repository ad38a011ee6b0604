"""libselinux's bindings, over the kernel's files and the standard programs. ansible.module_utils.compat.selinux is this too."""

import errno
import os
import stat
from typing import Any

from wasible import host
from wasible.system import absent, content, errors, machine, scratch

_KERNEL, _CONFIG = "/sys/fs/selinux", "/etc/selinux/config"
_KINDS = {
    stat.S_IFREG: "file", stat.S_IFDIR: "dir", stat.S_IFLNK: "lnk_file", stat.S_IFCHR: "chr_file",
    stat.S_IFBLK: "blk_file", stat.S_IFIFO: "pipe", stat.S_IFSOCK: "sock_file",
}  # fmt: skip

__getattr__ = absent.members("selinux")


def _state(name: str) -> int:
    with open(f"{_KERNEL}/{name}") as file:
        return int(file.read().split()[0])


def _setting(name: str) -> str | None:
    try:
        with open(_CONFIG) as file:
            return next((line.partition("=")[2].strip() for line in file if line.partition("=")[0].strip() == name), None)
    except FileNotFoundError:
        return None


def is_selinux_enabled() -> int:
    if host.on_controller:  # where the bindings are optional. The gate warns if it has hidden a file that is there
        return int(os.path.exists(f"{_KERNEL}/enforce"))
    if "selinux" not in machine.fixed:
        # A refusal is passed on: labels must not be left out because the grant hides SELinux.
        info = machine.do("stat", path=f"{_KERNEL}/enforce").get("info", {})
        machine.fixed["selinux"] = "type" in info and os.path.exists(_CONFIG)
    return int(machine.fixed["selinux"])


def is_selinux_mls_enabled() -> int:
    return is_selinux_enabled() and _state("mls")


def security_getenforce() -> int:
    return _state("enforce")


def security_setenforce(value: int) -> int:
    machine.tool("setenforce", str(int(value)))
    return 0


def security_policyvers() -> int:
    return _state("policyvers")


def security_get_boolean_names() -> list[Any]:
    return [0, sorted(os.listdir(f"{_KERNEL}/booleans"))]


def security_get_boolean_active(name: str) -> int:
    return _state(f"booleans/{name}")


def security_set_boolean(name: str, value: int) -> int:
    machine.fixed.setdefault("booleans", []).append(f"{name}={int(value)}")
    return 0


def security_commit_booleans() -> int:
    if pending := machine.fixed.pop("booleans", None):
        machine.tool("setsebool", *pending)
    return 0


def selinux_getenforcemode() -> list[int]:
    mode = {"enforcing": 1, "permissive": 0, "disabled": -1}.get((_setting("SELINUX") or "").lower())
    return [-1, 0] if mode is None else [0, mode]


def selinux_getpolicytype() -> list[Any]:
    return [0, _setting("SELINUXTYPE") or "targeted"]


def _real(path: Any) -> str:
    real = scratch.make_real(scratch.locate(path))
    content.sync(real)
    return real


def _label(path: Any, *flags: str) -> list[Any]:
    label = machine.tool("stat", *flags, "-c", "%C", _real(path), shown=path, query=True).decode().strip()
    return [len(label) + 1, label]


def lgetfilecon_raw(path: Any) -> list[Any]:
    return _label(path)


def getfilecon_raw(path: Any) -> list[Any]:
    return _label(path, "-L")


def matchpathcon(path: Any, mode: int) -> list[Any]:
    kind = ["-m", _KINDS[stat.S_IFMT(mode)]] if stat.S_IFMT(mode) else []
    label = machine.tool("matchpathcon", "-n", *kind, machine.absolute(path), shown=path, query=True).decode().strip()
    if label == "<<none>>":
        raise errors.error(errno.ENOENT)
    return [0, label]


def lsetfilecon(path: Any, context: str) -> int:
    machine.tool("chcon", "-h", context, _real(path), shown=path)
    return 0


def setfilecon(path: Any, context: str) -> int:
    machine.tool("chcon", context, _real(path), shown=path)
    return 0


def restorecon(path: Any, recursive: bool = False) -> None:
    machine.tool("restorecon", *(["-R"] if recursive else []), _real(path), shown=path)


lgetfilecon, getfilecon = lgetfilecon_raw, getfilecon_raw
