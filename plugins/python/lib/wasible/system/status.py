"""What os can find out about files."""

import errno
import os
import stat as modes
from collections.abc import Iterator
from typing import Any

import _boot

from wasible import host
from wasible.system import content, descriptors, errors, machine, scratch
from wasible.system.content import Content, Info

PACKAGES = "/wasible-python/"
_TYPES = {
    "file": modes.S_IFREG, "directory": modes.S_IFDIR, "link": modes.S_IFLNK, "char": modes.S_IFCHR,
    "block": modes.S_IFBLK, "fifo": modes.S_IFIFO, "socket": modes.S_IFSOCK,
}  # fmt: skip
_realpath = os.path.realpath


def locate(given: Any, dir_fd: int | None = None) -> str:
    if isinstance(given, int):
        return descriptors.content_of(given).path
    return scratch.locate(given if dir_fd is None else os.path.join(descriptors.content_of(dir_fd).path, os.fsdecode(given)))


def packaged(path: str) -> tuple[Info, bytes]:
    """Returns a package's file, or the names in its folder."""
    answer = _boot.ask("file", os.path.normpath(path).removeprefix(PACKAGES))
    if answer[:1] == b"-":
        return {}, b""
    info = {"type": "file", "mode": 0o444} if answer[:1] == b"f" else {"type": "directory", "mode": 0o555, "executable": True}
    return {**info, "size": len(answer) - 1, "links": 1, "readable": True}, answer[1:]


def _of_held(file: Content) -> Info:
    return {**file.info, "size": len(file.data or b""), "executable": bool(file.info.get("mode", 0) & 0o100)}


def note(path: str, follow: bool, info: Info) -> None:
    for way in (follow,) if "link_target" in info or info.get("type") == "link" else (True, False):
        machine.remember((path, way), info, path)
    for field, key in (("owner", "uid"), ("group", "gid")):
        if field in info:
            machine.fixed.setdefault(field, {})[info.get(key, 0)] = info[field]


def describe(path: str, follow: bool, shown: object) -> Info:
    """The answer has no type if there is no such file."""
    if path.startswith(PACKAGES):
        return packaged(path)[0]
    machine.start_commands()
    if scratch.root_of(path):
        return _of_held(scratch.held[path]) if path in scratch.held else {}
    content.sync(path)
    info: Info | None = machine.known.get((path, follow))
    if info is None:
        info = machine.do("stat", shown, path=path, follow=follow).get("info", {})
        note(path, follow, info)
    return info


def existing(given: Any, follow: bool = True, dir_fd: int | None = None) -> Info:
    if isinstance(given, int):
        if not isinstance(description := descriptors.get(given), descriptors.File):
            return {"type": "fifo", "mode": 0o600}
        if not description.content.is_real:
            return _of_held(description.content)
    if not (info := describe(locate(given, dir_fd), follow, given)).get("type"):
        raise errors.error(errno.ENOENT, given)
    return info


def _as_result(info: Info) -> os.stat_result:
    times = {f"st_{key}": float(info.get(key, 0)) for key in ("atime", "mtime", "ctime")}
    numbers = [info.get(key, 0) for key in ("inode", "device", "links", "uid", "gid", "size")]
    more = {"st_blksize": info.get("block_size", 4096), "st_blocks": info.get("blocks", 0), "st_rdev": info.get("rdev", 0)}
    more |= times | {f"{key}_ns": round(seconds * 1e6) * 1000 for key, seconds in times.items()}
    return os.stat_result((_TYPES[info["type"]] | info.get("mode", 0), *numbers, *map(int, times.values())), more)


def stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    return _as_result(existing(path, follow_symlinks, dir_fd))


def lstat(path: Any, *, dir_fd: int | None = None) -> os.stat_result:
    return _as_result(existing(path, False, dir_fd))


def access(path: Any, mode: int, *, dir_fd: int | None = None, effective_ids: bool = False, follow_symlinks: bool = True) -> bool:
    try:
        info = existing(path, follow_symlinks, dir_fd)
    except OSError:
        return False
    return all(info.get(key) for bit, key in ((os.R_OK, "readable"), (os.W_OK, "writable"), (os.X_OK, "executable")) if mode & bit)


def readlink(path: Any, *, dir_fd: int | None = None) -> Any:
    if (info := existing(path, False, dir_fd))["type"] != "link":
        raise errors.error(errno.EINVAL, path)
    if "link_target" not in info:
        raise errors.error(errno.EACCES, path)
    return machine.like(path, info["link_target"])


def realpath(filename: Any, *, strict: Any = False) -> Any:
    path = machine.absolute(os.fspath(filename) or ".")
    if path.startswith(PACKAGES) or scratch.root_of(os.path.normpath(path)):
        return machine.like(filename, os.path.normpath(path))
    if strict:
        return _realpath(filename, strict=strict)
    if (result := machine.known.get(("resolve", path))) is None:
        result = machine.send({"op": "resolve", "path": path})[0]
        machine.remember(("resolve", path), result, path)
    return machine.like(filename, result.get("path") or os.path.normpath(path))


def _entries(given: Any) -> dict[str, Info | None]:
    path = locate(given)
    entries: dict[str, Info | None] = {}
    if path.startswith(PACKAGES) or scratch.root_of(path):
        if existing(given)["type"] != "directory":
            raise errors.error(errno.ENOTDIR, given)
        if path.startswith(PACKAGES):
            return dict.fromkeys(filter(None, packaged(path)[1].decode().split("/")))
    else:
        content.sync(path)
        entries = {info["path"]: info for info in machine.do("list", given, path=path, depth=1).get("entries", ())}
        if not entries and existing(given)["type"] != "directory":
            raise errors.error(errno.ENOTDIR, given)
    return entries | {name: _of_held(file) for name, file in scratch.names_in(path).items()}


def listdir(path: Any = None) -> list[Any]:
    path = "." if path is None else path
    return [name if isinstance(path, int) else machine.like(path, name) for name in _entries(path)]


class DirEntry:
    def __init__(self, folder: Any, name: str, info: Info | None) -> None:
        self.name = machine.like(folder, name)
        self.path = os.path.join(folder, self.name)
        self._info = info

    def _describe(self, follow: bool) -> Info:
        return self._info if self._info and not (follow and self._info["type"] == "link") else existing(self.path, follow)

    def _is(self, kind: str, follow: bool) -> bool:
        try:
            return bool(self._describe(follow)["type"] == kind)
        except FileNotFoundError:
            return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._is("directory", follow_symlinks)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._is("file", follow_symlinks)

    def is_symlink(self) -> bool:
        return self._is("link", False)

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return _as_result(self._describe(follow_symlinks))

    def inode(self) -> int:
        return self.stat(follow_symlinks=False).st_ino

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"


class Scan(Iterator[DirEntry]):
    def __init__(self, path: Any = None) -> None:
        folder = "." if path is None else locate(path) if isinstance(path, int) else os.fspath(path)
        self._left = iter([DirEntry(folder, name, info) for name, info in _entries(folder).items()])

    def __next__(self) -> DirEntry:
        return next(self._left)

    def __enter__(self) -> "Scan":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._left = iter(())


def statvfs(path: Any) -> os.statvfs_result:
    real = scratch.make_real(locate(path))
    *numbers, fsid = machine.tool("stat", "-f", "-c", "%s %S %b %f %a %c %d %l %i", real, shown=path, query=True).split()
    size, fragment, blocks, free, available, files, free_files, longest = map(int, numbers)
    fields = (size, fragment, blocks, free, available, files, free_files, free_files, _mount_flags(realpath(real)), longest)
    return os.statvfs_result(fields, {"f_fsid": int(fsid, 16)})


def _mount_flags(path: str) -> int:
    with open("/proc/self/mounts") as table:
        mounts = {row[1].replace("\\040", " "): row[3].split(",") for row in map(str.split, table)}
    options = mounts.get(max((point for point in mounts if f"{path}/".startswith(f"{point.rstrip('/')}/")), key=len, default=""), [])
    bits = {"ro": 1, "nosuid": 2, "nodev": 4, "noexec": 8, "sync": 16, "noatime": 1024, "nodiratime": 2048, "relatime": 4096}
    return sum(bits.get(option, 0) for option in options)


def chdir(path: Any) -> None:
    host.touch()
    real = scratch.make_real(locate(path))
    if (info := existing(real))["type"] != "directory" or not info.get("executable"):
        raise errors.error(errno.EACCES if info["type"] == "directory" else errno.ENOTDIR, path)
    machine.fixed["cwd"] = realpath(real)


def install() -> None:
    vars(os).update(stat=stat, lstat=lstat, fstat=stat, access=access, readlink=readlink, listdir=listdir, scandir=Scan, DirEntry=DirEntry)
    vars(os).update(statvfs=statvfs, fstatvfs=statvfs, chdir=chdir, fchdir=chdir, ST_RDONLY=1, ST_NOSUID=2, ST_NODEV=4, ST_NOEXEC=8)
    vars(os).update(getcwd=machine.getcwd, getcwdb=lambda: os.fsencode(machine.getcwd()))
    vars(os.path)["realpath"] = realpath
