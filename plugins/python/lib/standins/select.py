"""Waiting for descriptors. All can be written to at once, and only sockets keep a reader waiting."""

import time
from collections.abc import Iterable
from typing import Any

from wasible.system import descriptors

error = OSError
PIPE_BUF = 4096
POLLIN, POLLPRI, POLLOUT, POLLERR, POLLHUP, POLLNVAL = 1, 2, 4, 8, 16, 32
_TURN = 0.05  # seconds for each of several sockets


def select(
    rlist: Iterable[Any], wlist: Iterable[Any], xlist: Iterable[Any], timeout: float | None = None, /
) -> tuple[list[Any], list[Any], list[Any]]:
    readers, writers = list(rlist), [writer for writer in wlist if descriptors.get(writer)]
    if not readers:
        if not writers and timeout:
            time.sleep(timeout)
        return [], writers, []
    if len(readers) == 1 and not writers:
        return readers if descriptors.get(readers[0]).is_ready(timeout) else [], [], []
    start, patience = time.monotonic(), 0.0
    while True:
        ready = [reader for reader in readers if descriptors.get(reader).is_ready(patience)]
        if ready or writers or timeout is not None and time.monotonic() - start >= timeout:
            return ready, writers, []
        patience = _TURN


class poll:
    def __init__(self) -> None:
        self._wanted: dict[int, int] = {}

    def register(self, fd: Any, eventmask: int = POLLIN | POLLPRI | POLLOUT, /) -> None:
        self._wanted[fd if isinstance(fd, int) else fd.fileno()] = eventmask

    modify = register

    def unregister(self, fd: Any, /) -> None:
        del self._wanted[fd if isinstance(fd, int) else fd.fileno()]

    def poll(self, timeout: float | None = None, /) -> list[tuple[int, int]]:
        readers, writers = ([fd for fd, mask in self._wanted.items() if mask & event] for event in (POLLIN, POLLOUT))
        readers, writers, _ = select(readers, writers, [], None if timeout is None or timeout < 0 else timeout / 1000)
        return [(fd, POLLIN * (fd in readers) | POLLOUT * (fd in writers)) for fd in self._wanted if fd in readers or fd in writers]
