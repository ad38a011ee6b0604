"""open, and the file objects that it returns."""

import builtins
import errno
import io
import os
import sys
import weakref
from collections.abc import Callable
from typing import Any

from wasible import host
from wasible.system import content, descriptors, errors, machine, scratch, status
from wasible.system.content import Content

_DEVICES: dict[str, Callable[[int], bytes]] = {
    "/dev/null": lambda size: b"",
    "/dev/zero": bytes,
    "/dev/urandom": os.urandom,
    "/dev/random": os.urandom,
}
_STANDARD = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}

writers: "weakref.WeakSet[Any]" = weakref.WeakSet()  # whose buffers the end of a process would flush
lost: list[BaseException] = []  # failures to write a file that the plugin left to the collector


def require_room(path: str, shown: object) -> None:
    """Gives tempfile the errors that it would get from the machine."""
    folder = os.path.dirname(path)
    if scratch.root_of(folder) or folder in (machine.fixed.get("temp"), "/tmp"):
        return
    info = status.describe(folder, True, shown)
    if info.get("type") != "directory" or not info.get("writable"):
        raise errors.error({None: errno.ENOENT, "directory": errno.EACCES}.get(info.get("type"), errno.ENOTDIR), shown)


def _create(path: str, mode: int, shown: object) -> Content:
    if scratch.is_making or scratch.root_of(path):
        require_room(path, shown)
        return scratch.create(path, "file", mode, shown)
    # Without a mode, the folder's default ACL has its say.
    fields = {} if mode & 0o777 == 0o666 and "umask" not in machine.fixed else {"mode": mode & 0o7777 & ~machine.umask()}
    info = machine.do("write", shown, path=path, follow=True, in_place=True, if_digest="absent", **fields).get("info", {})
    return Content(path, info, b"")


def _pretend(path: str, mode: int, shown: object) -> Content:
    """Some modules make sure that their file exists even in check mode. It does so in memory alone, while it stays empty."""
    require_room(path, shown)
    file = scratch.create(path, "file", mode, shown)
    file.info.update(is_private=True, is_pretended=True)
    return file


def _for_reading(path: str, shown: object) -> Content:
    content.sync(path)
    file = Content(path, {"type": "file"})
    try:
        file.fetch(0, 512 if path.startswith("/dev/") else 1 << 20, shown)
    except IsADirectoryError:
        file.info = {"type": "directory"}
    return file


def _find(path: str, flags: int, mode: int, shown: object) -> Content:
    writes, is_exclusive = flags & os.O_ACCMODE != os.O_RDONLY, flags & os.O_CREAT and flags & os.O_EXCL
    if path.startswith(status.PACKAGES):
        info, data = status.packaged(path)
        if writes or not info:
            raise errors.error(errno.EROFS if writes else errno.ENOENT, shown)
        file = Content(path, info, data)
        file.is_real = False
        return file
    if scratch.is_making and is_exclusive:
        return _create(path, mode, shown)
    if flags & os.O_NOFOLLOW and not is_exclusive and status.describe(path, False, shown).get("type") == "link":
        raise errors.error(errno.ELOOP, shown)
    if not writes and not flags & os.O_CREAT:
        return scratch.find(path, shown) or content.open_at(path) or _for_reading(path, shown)
    info = status.describe(path, not is_exclusive, shown)
    if not info.get("type"):
        if not flags & os.O_CREAT:
            raise errors.error(errno.ENOENT, shown)
        if flags & os.O_APPEND and host.request.get("check") and not host.on_controller and not scratch.root_of(path):
            return _pretend(path, mode, shown)
        try:
            return _create(path, mode, shown)
        except FileExistsError:  # another has made it meanwhile
            info = status.describe(path, True, shown)
    if is_exclusive:
        raise errors.error(errno.EEXIST, shown)
    content.require_file(info, shown)
    if writes and not info.get("writable"):
        raise errors.error(errno.EACCES, shown)
    file = scratch.held.get(path) or content.open_at(path) or Content(path, info)
    if writes and flags & os.O_TRUNC:
        file.truncate(0)
    return file


def open_descriptor(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    name = status.locate(os.fspath(path), dir_fd)
    if name in _DEVICES:
        return descriptors.add(descriptors.Device(_DEVICES[name]))
    if name in _STANDARD:
        return descriptors.add(descriptors.get(_STANDARD[name]))
    if name == "/dev/tty":
        raise errors.error(errno.ENXIO, path)
    machine.start_commands()
    file = _find(name, flags, mode, path)
    if flags & os.O_DIRECTORY and file.info.get("type") != "directory":
        raise errors.error(errno.ENOTDIR, path)
    if file.is_real and flags & os.O_ACCMODE != os.O_RDONLY:
        content.opened[name] = file
    return descriptors.add(descriptors.File(file, flags))


class FileIO(io.RawIOBase):
    _fd = -1

    def __init__(self, file: Any, mode: str = "r", closefd: bool = True, opener: Callable[[Any, int], int] | None = None) -> None:
        ways = {"r": 0, "w": os.O_CREAT | os.O_TRUNC, "x": os.O_CREAT | os.O_EXCL, "a": os.O_CREAT | os.O_APPEND}
        way = mode.replace("b", "").replace("+", "")
        if way not in ways:
            raise ValueError("Must have exactly one of create/read/write/append mode and at most one plus")
        self._access = os.O_RDWR if "+" in mode else os.O_RDONLY if way == "r" else os.O_WRONLY
        self.name, self.mode, self.closefd = file, f"{way}b{'+' * ('+' in mode)}", closefd
        fd = file
        if not isinstance(file, int):
            flags = self._access | ways[way] | os.O_CLOEXEC
            fd = opener(file, flags) if opener else open_descriptor(file, flags, 0o666)
        self._description = description = descriptors.get(fd)
        if isinstance(description, descriptors.File):
            if description.content.info.get("type") == "directory":
                descriptors.close(fd)
                raise errors.error(errno.EISDIR, file)
            if way == "a":
                description.flags |= os.O_APPEND
                description.seek(0, os.SEEK_END)
        self._fd = fd

    def fileno(self) -> int:
        if self.closed:
            raise ValueError("I/O operation on closed file")
        return self._fd

    def readable(self) -> bool:
        return self._access != os.O_WRONLY

    def writable(self) -> bool:
        return self._access != os.O_RDONLY

    def seekable(self) -> bool:
        return isinstance(self._description, descriptors.File | descriptors.Device)

    def readinto(self, buffer: Any, /) -> int:
        view = memoryview(buffer).cast("B")
        data = descriptors.read(self.fileno(), len(view))
        view[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return descriptors.read_all(descriptors.get(self.fileno()))

    def write(self, data: Any, /) -> int:
        return descriptors.write(self.fileno(), data)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        return descriptors.get(self.fileno()).seek(offset, whence)

    def truncate(self, size: int | None = None, /) -> int:
        size = self.tell() if size is None else size
        os.ftruncate(self.fileno(), size)
        return size

    def close(self) -> None:
        if not self.closed:
            super().close()
            if self._fd >= 0 and self.closefd and descriptors.table.get(self._fd) is self._description:
                descriptors.close(self._fd)


def open_file(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Callable[[Any, int], int] | None = None,
) -> Any:
    if set(mode) - set("rwxabt+") or len(set(mode)) != len(mode) or "b" in mode and "t" in mode:
        raise ValueError(f"invalid mode: {mode!r}")
    if "b" in mode and (encoding, errors, newline) != (None, None, None):
        raise ValueError("binary mode doesn't take an encoding, errors or newline argument")
    if buffering == 0 and "b" not in mode:
        raise ValueError("can't have unbuffered text I/O")
    raw = FileIO(file if isinstance(file, int) else os.fspath(file), mode.replace("t", ""), closefd, opener)
    if buffering == 0:
        return raw
    layer: Any = io.BufferedRandom if "+" in mode else io.BufferedReader if "r" in mode else io.BufferedWriter
    stream = layer(raw, buffering if buffering > 1 else io.DEFAULT_BUFFER_SIZE)
    if "b" not in mode:
        stream = io.TextIOWrapper(stream, encoding or "utf-8", errors, newline, buffering == 1)
        vars(stream)["mode"] = mode
    if raw.writable():
        writers.add(stream)
    return stream


def truncate(path: Any, length: int) -> None:
    with FileIO(path, "r+", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def flush_all() -> None:
    for stream in list(writers):
        try:
            stream.flush()
        except ValueError:  # it is closed or detached
            writers.discard(stream)
    content.sync()
    if lost:
        raise lost.pop()


def _unraisable(report: Any) -> None:
    """A file that the collector closes is written only then, so its failure must fail the task."""
    if isinstance(report.object, io.IOBase) and isinstance(report.exc_value, OSError | host.Unsupported):
        lost.append(report.exc_value)
    else:
        print(f"Exception ignored in {report.object!r}: {report.exc_value!r}", file=sys.stderr)


def install() -> None:
    sys.unraisablehook = _unraisable
    vars(builtins)["open"] = open_file
    vars(io).update(open=open_file, FileIO=FileIO, open_code=lambda path: open_file(path, "rb"))
    vars(os).update(open=open_descriptor, truncate=truncate)
