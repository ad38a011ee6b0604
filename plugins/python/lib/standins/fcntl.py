"""A descriptor's flags, and locks."""

import os
from typing import Any

from wasible import host
from wasible.system import descriptors, locks
from wasible.system.process import lacking

F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW = range(8)
F_RDLCK, F_WRLCK, F_UNLCK = range(3)
F_GETPIPE_SZ, FD_CLOEXEC = 1032, 1
LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8

ioctl = lacking("fcntl.ioctl")
lockf = lacking("A lock of fcntl.lockf, unlike one of fcntl.flock,")


def fcntl(fd: Any, cmd: int, arg: Any = 0, /) -> int:
    description = descriptors.get(fd)
    if cmd == F_SETFL:
        changing = os.O_APPEND | os.O_NONBLOCK
        description.flags = description.flags & ~changing | arg & changing
        return 0
    if cmd == F_SETFD and arg & FD_CLOEXEC:  # no command inherits one
        return 0
    if (answer := {F_GETFL: description.flags, F_GETFD: FD_CLOEXEC, F_GETPIPE_SZ: 65536}.get(cmd)) is None:
        raise host.Unsupported(f"fcntl.fcntl with command {cmd}")
    return answer


def flock(fd: Any, operation: int, /) -> None:
    file = descriptors.get(fd)
    if not isinstance(file, descriptors.File):
        raise host.Unsupported("Locking what is not a file")
    file.unlock()
    if not operation & LOCK_UN:
        locks.take(file, is_shared=bool(operation & LOCK_SH), waits=not operation & LOCK_NB)
