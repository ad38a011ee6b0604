"""What os can do to files. The operations forgive more than system calls do, so each looks first."""

import errno
import os
import stat as modes
import time
from typing import Any

from wasible import host
from wasible.system import content, descriptors, errors, machine, opening, scratch, status
from wasible.system.status import locate


def _require_absent(path: str, shown: object, other: object = None) -> None:
    if status.describe(path.rstrip("/") or "/", False, shown).get("type"):
        raise errors.error(errno.EEXIST, shown, other)


def mkdir(path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
    name = locate(path, dir_fd)
    if scratch.is_making or scratch.root_of(name):
        opening.require_room(name, path)
        scratch.create(name, "directory", mode, path)
        return
    _require_absent(name, path)
    fields = {} if mode == 0o777 and "umask" not in machine.fixed else {"mode": mode & 0o1777 & ~machine.umask()}
    if fields and status.describe(os.path.dirname(name.rstrip("/")), True, path).get("mode", 0) & modes.S_ISGID and not host.on_controller:
        fields["mode"] |= modes.S_ISGID
    status.note(name, True, machine.do("mkdir", path, path=name, **fields).get("info", {}))


def _remove(given: Any, dir_fd: int | None, is_folder: bool) -> None:
    path = locate(given, dir_fd)
    if (status.existing(given, False, dir_fd)["type"] == "directory") != is_folder:
        raise errors.error(errno.ENOTDIR if is_folder else errno.EISDIR, given)
    if scratch.names_in(path):
        raise errors.error(errno.ENOTEMPTY, given)
    if scratch.held.pop(path, None) is None:
        content.removing(path)
        machine.do("remove", given, path=path)


def unlink(path: Any, *, dir_fd: int | None = None) -> None:
    _remove(path, dir_fd, False)


def rmdir(path: Any, *, dir_fd: int | None = None) -> None:
    _remove(path, dir_fd, True)


def rename(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None) -> None:
    old, new = locate(src, src_dir_fd), locate(dst, dst_dir_fd)
    if (file := scratch.find(old, src)) and file.info["type"] == "file":
        replaced = status.describe(new, False, dst)
        content.require_file(replaced, dst)
        if scratch.root_of(new):
            scratch.require_folder(new, dst)
            file.path, scratch.held[new] = new, scratch.held.pop(old)
        else:
            content.removing(new)
            scratch.place(file, new, replaced, dst)
            status.note(new, False, file.info)
        return
    for path in [path for path in scratch.held if path.startswith(f"{old}/")]:
        scratch.make_real(path)
    old, new = scratch.make_real(old), scratch.make_real(new)
    content.sync(old)
    if old != new:
        content.removing(new)
    machine.checked(machine.send({"op": "rename", "from": old, "path": new})[0], src, dst)
    content.moved(old, new)


def _link(source: str, src: Any, dst: Any, dir_fd: int | None, is_hard: bool) -> None:
    path = scratch.make_real(locate(dst, dir_fd))
    _require_absent(path, src, dst)
    machine.checked(machine.send({"op": "link", "from": source, "path": path, "hard": is_hard})[0], src, dst)


def symlink(src: Any, dst: Any, target_is_directory: bool = False, *, dir_fd: int | None = None) -> None:
    _link(scratch.make_real(os.fsdecode(src)), src, dst, dir_fd, False)


def link(src: Any, dst: Any, *, src_dir_fd: int | None = None, dst_dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    source = scratch.make_real(locate(src, src_dir_fd))
    content.sync(source)
    _link(source, src, dst, dst_dir_fd, True)
    if source in content.opened:
        content.opened[source].info["links"] = 2


def _set(given: Any, dir_fd: int | None, follow: bool, held: dict[str, Any], fields: dict[str, Any]) -> None:
    path = locate(given, dir_fd)
    file = descriptors.content_of(given) if isinstance(given, int) else scratch.find(path, given)
    if file and not file.is_real:
        file.info.update(held)
        return
    content.sync(path)
    status.note(path, follow, machine.do("attrs", given, path=path, follow=follow, **fields).get("info", {}))


def chmod(path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    if not follow_symlinks and status.existing(path, False, dir_fd)["type"] == "link":
        raise NotImplementedError("chmod: follow_symlinks unavailable on this platform")
    _set(path, dir_fd, True, {"mode": mode & 0o7777}, {"mode": mode & 0o7777})


def _spelt(field: str, number: int) -> str:
    """A narrow grant allows an owner only in the task's own words."""
    name = machine.fixed.get(field, {}).get(number)
    return name if name and name == host.request.get("options", {}).get(field) else str(number)


def chown(path: Any, uid: int, gid: int, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    info = status.existing(path, follow_symlinks, dir_fd)
    wanted = {key: number for key, number in (("uid", uid), ("gid", gid)) if number not in (-1, info.get(key, 0))}
    if wanted and (who := machine.identity())["uid"] != 0:
        if "uid" in wanted or gid != who["gid"] and gid not in os.getgroups():
            raise errors.error(errno.EPERM, path)
    if wanted:
        fields = {field: _spelt(field, wanted[key]) for field, key in (("owner", "uid"), ("group", "gid")) if key in wanted}
        _set(path, dir_fd, follow_symlinks, wanted, fields)


def utime(path: Any, times: Any = None, *, ns: Any = None, dir_fd: int | None = None, follow_symlinks: bool = True) -> None:
    atime, mtime = times or ([n / 1e9 for n in ns] if ns else (time.time(),) * 2)
    _set(path, dir_fd, follow_symlinks, {"atime": atime, "mtime": mtime, "is_dated": True}, {"atime": atime, "mtime": mtime})


def umask(mask: int, /) -> int:
    old = machine.umask()
    machine.fixed["umask"] = mask & 0o777
    if mask & 0o777 == machine.identity()["umask"]:
        del machine.fixed["umask"]
    return old


def mknod(path: Any, mode: int = 0o600, device: int = 0, *, dir_fd: int | None = None) -> None:
    numbers = [str(os.major(device)), str(os.minor(device))]
    kind = {modes.S_IFIFO: ["p"], modes.S_IFCHR: ["c", *numbers], modes.S_IFBLK: ["b", *numbers]}.get(modes.S_IFMT(mode))
    if kind is None:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode, dir_fd=dir_fd))
    else:
        machine.tool("mknod", "-m", f"{mode & 0o777 & ~machine.umask():o}", scratch.make_real(locate(path, dir_fd)), *kind, shown=path)


def mkfifo(path: Any, mode: int = 0o666, *, dir_fd: int | None = None) -> None:
    mknod(path, mode | modes.S_IFIFO, dir_fd=dir_fd)


def _xattr(program: str, path: Any, follow: bool, *words: str) -> bytes:
    real = scratch.make_real(locate(path))
    content.sync(real)
    try:
        return machine.tool(program, *words, *([] if follow else ["-h"]), real, shown=path, query=program == "getfattr")
    except OSError as error:
        raise errors.error(errno.ENODATA, path) if "No such attribute" in str(error) else error from None


def getxattr(path: Any, attribute: Any, *, follow_symlinks: bool = True) -> bytes:
    return _xattr("getfattr", path, follow_symlinks, "--absolute-names", "--only-values", "-n", os.fsdecode(attribute))


def listxattr(path: Any = ".", *, follow_symlinks: bool = True) -> list[str]:
    return [line for line in os.fsdecode(_xattr("getfattr", path, follow_symlinks, "--absolute-names", "-m", "-")).splitlines()[1:] if line]


def setxattr(path: Any, attribute: Any, value: bytes, flags: int = 0, *, follow_symlinks: bool = True) -> None:
    if flags and (os.fsdecode(attribute) in listxattr(path, follow_symlinks=follow_symlinks)) == (flags == os.XATTR_CREATE):
        raise errors.error(errno.EEXIST if flags == os.XATTR_CREATE else errno.ENODATA, path)
    _xattr("setfattr", path, follow_symlinks, "-n", os.fsdecode(attribute), *(["-v", f"0x{value.hex()}"] if value else []))


def removexattr(path: Any, attribute: Any, *, follow_symlinks: bool = True) -> None:
    _xattr("setfattr", path, follow_symlinks, "-x", os.fsdecode(attribute))


def install() -> None:
    for function in (
        mkdir,
        unlink,
        rmdir,
        rename,
        symlink,
        link,
        chmod,
        chown,
        utime,
        umask,
        mknod,
        mkfifo,
        getxattr,
        listxattr,
        setxattr,
        removexattr,
    ):
        setattr(os, function.__name__, function)
    vars(os).update(remove=unlink, replace=rename, fchmod=chmod, fchown=chown, XATTR_CREATE=1, XATTR_REPLACE=2)
    vars(os).update(lchown=lambda path, uid, gid: chown(path, uid, gid, follow_symlinks=False))
    # With none for folders' descriptors, shutil goes by paths, which takes fewer operations.
    vars(os).update(supports_dir_fd=set(), supports_fd={os.stat, chmod, chown, utime}, supports_effective_ids={os.access})
    vars(os).update(supports_follow_symlinks={os.stat, os.access, chown, utime, link})
