"""Temporary files and folders, which stay in memory until something outside needs them."""

import contextlib
import errno
import os
import time
import weakref
from typing import Any

from wasible import host
from wasible.system import content, errors, machine
from wasible.system.content import Content, Info

held: dict[str, Content] = {}  # by path, each folder before what is in it
moved: dict[str, str] = {}  # on the controller, where each has become real
closers: "weakref.WeakSet[Any]" = weakref.WeakSet()  # tempfile's, for files that the end of a process would delete
is_making = False  # tempfile is at work


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder}/")


def root_of(path: str) -> str | None:
    return next((root for root in held if _is_within(path, root)), None)


def locate(given: Any) -> str:
    """Returns the path under which a file is held, or known to the machine."""
    path = machine.absolute(given)
    if held or moved:
        machine.start_commands()
        plain = os.path.normpath(path)
        for old, new in moved.items():
            if _is_within(plain, old):
                return new + plain[len(old) :]
        if root_of(plain):
            return plain
    return path


def find(path: str, shown: object) -> Content | None:
    """Returns None for a path that is the machine's."""
    if path not in held and root_of(path):
        raise errors.error(errno.ENOENT, shown)
    return held.get(path)


def names_in(folder: str) -> dict[str, Content]:
    return {os.path.basename(path): file for path, file in held.items() if os.path.dirname(path) == folder.rstrip("/")}


def require_folder(path: str, shown: object) -> None:
    folder = os.path.dirname(path)
    if (parent := find(folder, shown)) and parent.info["type"] != "directory":
        raise errors.error(errno.ENOTDIR, shown)


def create(path: str, kind: str, mode: int, shown: object) -> Content:
    host.touch()
    if path in held:
        raise errors.error(errno.EEXIST, shown)
    require_folder(path, shown)
    now = time.time()
    machine.fixed["inode"] = inode = machine.fixed.get("inode", 0) + 1
    # On the controller, a plugin with no grant may not ask who it is.
    who = {"uid": 0, "gid": 0, "umask": 0o22} if host.on_controller and "identity" not in machine.fixed else machine.identity()
    info = {"type": kind, "mode": mode & ~machine.fixed.get("umask", who["umask"]), "uid": who["uid"], "gid": who["gid"], "inode": inode}
    info |= {"links": 1, "atime": now, "mtime": now, "ctime": now, "readable": True, "writable": True}
    file = held[path] = Content(path, info, b"")
    file.is_real = False
    return file


def attributes(file: Content, old: Info) -> dict[str, object]:
    """Returns the fields that give a real file those of a held one. Owners are named only where they must be, as that takes a grant."""
    fields: dict[str, object] = {"mode": file.info["mode"]}
    if not host.on_controller:
        usual = old if old.get("type") == "file" else machine.identity()
        fields |= {field: str(file.info[key]) for field, key in (("owner", "uid"), ("group", "gid")) if file.info[key] != usual.get(key, 0)}
    return fields


def place(file: Content, path: str, old: Info, shown: object, **fields: object) -> None:
    """Makes one held file or folder real."""
    before = file.info
    if before["type"] == "directory":
        machine.do("mkdir", shown, path=path, **attributes(file, old))
    else:
        file.info = file.put(path, shown, **attributes(file, old), **fields)
    if before.get("is_dated") and abs(before["mtime"] - time.time()) > 1:
        machine.do("attrs", shown, path=path, atime=before["atime"], mtime=before["mtime"])
    del held[file.path]
    file.path, file.is_real, file.is_dirty = path, True, False
    if file.users:
        content.opened[path] = file


def private_folder() -> str:
    """Returns the task's own, which may be used in check mode and goes when the task ends."""
    if "temp" not in machine.fixed:
        machine.fixed["temp"] = machine.do("temp", name="python")["path"]
    folder: str = machine.fixed["temp"]
    return folder


def make_real(path: str) -> str:
    """Puts a file on the machine with all of its temporary folder, and returns its path there."""
    if (root := root_of(path)) is None:
        return path
    real = root
    if host.on_controller:
        real = moved[root] = f"{machine.do('temp', name='python')['path']}/{os.path.basename(root)}"
    for name in [name for name in held if _is_within(name, root)]:
        place(held[name], real + name[len(root) :], {}, name, **({"if_digest": "absent"} if name == root else {}))
    return real + path[len(root) :]


def for_command(words: list[str]) -> list[str]:
    """Makes real what a command may use. On the controller that is what it names, and the names change."""
    for path, file in list(held.items()):
        if not (host.on_controller or "is_private" in file.info) or any(path in word for word in words):
            make_real(path)
    for old, new in moved.items():
        words = [word.replace(old, new) for word in words]
    return words


def default_folder() -> str:
    if host.on_controller:
        return "/tmp"
    return private_folder() if host.request.get("check") else (os.environ.get("TMPDIR") or "/tmp").rstrip("/")


def delete_expiring() -> None:
    for closer in list(closers):
        with contextlib.suppress(OSError):  # as when Python ends
            closer.cleanup()


def keep_leftovers(mentioned: str = "") -> None:
    """Leaves on the machine those that still exist. Check mode tries that only for one in a folder of the plugin's choice, or named in its result."""
    for path in list(held):
        folder = os.path.dirname(path)
        if path not in held or "is_private" in held[path].info or folder in held or folder == machine.fixed.get("temp"):
            continue
        if not host.on_controller and (not host.request.get("check") or path in mentioned or folder != default_folder()):
            make_real(path)
