"""File descriptors, and what they stand for."""

import errno
import os
import posix
from collections.abc import Callable
from typing import Any

from wasible import host
from wasible.system import errors
from wasible.system.content import PIECE, Content

FLAGS = {
    "O_RDONLY": 0, "O_WRONLY": 1, "O_RDWR": 2, "O_ACCMODE": 3, "O_CREAT": 0o100, "O_EXCL": 0o200, "O_NOCTTY": 0o400, "O_TRUNC": 0o1000,
    "O_APPEND": 0o2000, "O_NONBLOCK": 0o4000, "O_NDELAY": 0o4000, "O_DSYNC": 0o10000, "O_ASYNC": 0o20000, "O_DIRECT": 0o40000,
    "O_LARGEFILE": 0, "O_DIRECTORY": 0o200000, "O_NOFOLLOW": 0o400000, "O_NOATIME": 0o1000000, "O_CLOEXEC": 0o2000000,
    "O_SYNC": 0o4010000, "O_RSYNC": 0o4010000,
}  # fmt: skip


class Description:
    """By itself, it is /dev/null."""

    flags = FLAGS["O_RDWR"]
    copies = 0

    def read(self, size: int) -> bytes:
        return b""

    def write(self, data: bytes) -> None:
        pass

    def seek(self, offset: int, whence: int) -> int:
        raise errors.error(errno.ESPIPE)

    def is_ready(self, patience: float | None) -> bool:
        """Reports whether a read would return, after waiting for that if it can."""
        return True

    def close(self) -> None:
        pass


class Device(Description):
    def __init__(self, source: Callable[[int], bytes]) -> None:
        self._source = source

    def read(self, size: int) -> bytes:
        return self._source(size)

    def seek(self, offset: int, whence: int) -> int:
        return 0


class Log(Description):
    """The guest's own output, which is shown at -vvv."""

    def write(self, data: bytes) -> None:
        posix.write(2, data)


class Pipe(Description):
    """One end of a queue of bytes. A command at the other end runs when it has to."""

    def __init__(self, queue: bytearray, flags: int) -> None:
        self.queue, self.flags = queue, flags
        self.before_read: Callable[[], None] = lambda: None
        self.before_write: Callable[[], None] = lambda: None
        self.after_close: Callable[[], None] = lambda: None

    def read(self, size: int) -> bytes:
        self.before_read()
        data = bytes(self.queue[:size])
        del self.queue[:size]
        return data

    def write(self, data: bytes) -> None:
        self.before_write()
        self.queue += data

    def close(self) -> None:
        self.after_close()


class File(Description):
    def __init__(self, content: Content, flags: int) -> None:
        self.content, self.flags, self.position = content, flags, 0
        self.unlock: Callable[[], None] = lambda: None
        self._is_at_end = False
        content.users += 1

    def read(self, size: int) -> bytes:
        data = self.content.read(self.seek(0, os.SEEK_CUR), size)
        self.position += len(data)
        return data

    def write(self, data: bytes) -> None:
        self._is_at_end = bool(self.flags & os.O_APPEND)
        self.content.write(None if self._is_at_end else self.position, data)
        self.position += len(data)

    def seek(self, offset: int, whence: int) -> int:
        if whence == os.SEEK_END or whence == os.SEEK_CUR and self._is_at_end:
            offset += self.content.size()
        elif whence == os.SEEK_CUR:
            offset += self.position
        if offset < 0 or whence > os.SEEK_END:
            raise errors.error(errno.EINVAL)
        self.position, self._is_at_end = offset, False
        return offset

    def close(self) -> None:
        try:
            self.content.release()
        finally:
            self.unlock()


table: dict[int, Description] = {}


def add(description: Description, number: int | None = None) -> int:
    if number is None:
        number = next(n for n in range(3, len(table) + 4) if n not in table)
    description.copies += 1
    if number in table:
        close(number)
    table[number] = description
    return number


def get(fd: Any) -> Description:
    number = fd if isinstance(fd, int) else fd.fileno()
    if number not in table:
        raise errors.error(errno.EBADF)
    return table[number]


def content_of(fd: int) -> Content:
    if not isinstance(description := get(fd), File):
        raise errors.error(errno.EINVAL)
    return description.content


def close(fd: int) -> None:
    description = get(fd)
    del table[fd]
    description.copies -= 1
    if not description.copies:
        description.close()


def read(fd: int, size: int, /) -> bytes:
    if (description := get(fd)).flags & os.O_ACCMODE == os.O_WRONLY:
        raise errors.error(errno.EBADF)
    return description.read(size)


def read_all(description: Description) -> bytes:
    return b"".join(iter(lambda: description.read(PIECE), b""))


def write(fd: int, data: Any, /) -> int:
    if (description := get(fd)).flags & os.O_ACCMODE == os.O_RDONLY:
        raise errors.error(errno.EBADF)
    description.write(chunk := bytes(memoryview(data)))
    return len(chunk)


def pwrite(fd: int, data: bytes, offset: int, /) -> int:
    _writable(fd).write(offset, bytes(data))
    return len(data)


def _writable(fd: int) -> Content:
    if get(fd).flags & os.O_ACCMODE == os.O_RDONLY:
        raise errors.error(errno.EINVAL)
    return content_of(fd)


def fsync(fd: Any) -> None:
    if isinstance(description := get(fd), File):
        description.content.sync()


def pipe() -> tuple[int, int]:
    host.touch()
    queue = bytearray()
    return add(Pipe(queue, os.O_RDONLY)), add(Pipe(queue, os.O_WRONLY))


def set_blocking(fd: int, blocking: bool, /) -> None:
    get(fd).flags = get(fd).flags & ~os.O_NONBLOCK | (0 if blocking else os.O_NONBLOCK)


def closerange(low: int, high: int, /) -> None:
    for fd in [fd for fd in table if low <= fd < high]:
        close(fd)


def _no_terminal(fd: int = 1, /) -> None:
    raise errors.error(errno.ENOTTY)


def install() -> None:
    for number, description in enumerate((Description(), Log(), Log())):
        add(description, number)
    vars(os).update(FLAGS, close=close, closerange=closerange, read=read, write=write, pwrite=pwrite, fsync=fsync, fdatasync=fsync, pipe=pipe)
    vars(os).update(
        pread=lambda fd, size, offset: content_of(fd).read(offset, size),
        lseek=lambda fd, offset, whence: get(fd).seek(offset, whence),
        ftruncate=lambda fd, size: _writable(fd).truncate(size),
        dup=lambda fd: add(get(fd)),
        dup2=lambda fd, fd2, inheritable=True: add(get(fd), fd2),
        get_blocking=lambda fd: not get(fd).flags & os.O_NONBLOCK,
        set_blocking=set_blocking,
        get_inheritable=lambda fd: fd < 3,
        isatty=lambda fd: False,
        ttyname=_no_terminal,
        get_terminal_size=_no_terminal,
    )
