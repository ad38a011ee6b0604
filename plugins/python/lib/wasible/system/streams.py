"""A connection, over the stream operations. What is sent waits to go in one round trip with the next read."""

import errno
import os

from wasible import host
from wasible.host import Op, Result
from wasible.system import clock, content, errors, machine
from wasible.system.descriptors import Description
from wasible.wire import as_bytes

_RECEIVED = 1 << 20


class gaierror(OSError):
    __module__ = "socket"


def unknown_name() -> gaierror:
    return gaierror(-2, "Name or service not known")


def checked(result: Result) -> Result:
    if (failure := result.get("error")) is None:
        return result
    if failure["code"] == "timeout":
        raise TimeoutError("timed out")
    if failure["code"] != "refused" and (failure["message"].startswith(("lookup ", "dial tcp: lookup ")) or "no such host" in failure["message"]):
        raise unknown_name()
    raise machine.as_error(failure)


class Stream(Description):
    def __init__(self) -> None:
        self.number = 0
        self.peer: object = None
        self.timeout: float | None = None
        self.received, self._unsent = bytearray(), bytearray()
        self.has_ended = False
        self._failure: OSError | None = None

    def open(self, address: str, peer: object) -> None:
        if self.number:
            raise errors.error(errno.EISCONN)
        machine.fixed["streams"] = number = machine.fixed.get("streams", 0) + 1
        content.sync()
        checked(clock.wait({"op": "stream_open", "stream": number, "address": address}, self.timeout or None))
        self.number, self.peer, self._request = number, peer, host.request

    def _is_open(self) -> bool:
        """The host closes streams after each request, and a library may keep one for the next."""
        return bool(self.number) and self._request is host.request

    def exchange(self, op: Op, timeout: float | None) -> Result:
        if not self._is_open():
            raise errors.error(errno.ECONNRESET if self.number else errno.ENOTCONN)
        if self._failure:
            raise self._failure
        unsent, self._unsent = self._unsent, bytearray()
        sending: Op = {"op": "stream_send", "stream": self.number, "data": unsent, "timeout": self.timeout or 0}
        if not op:
            return clock.wait(sending, self.timeout or None)
        return clock.wait({**op, "stream": self.number}, timeout, *([sending] if unsent else []))

    def flush(self) -> None:
        if self._unsent:
            checked(self.exchange({}, None))

    def _flush_aside(self) -> None:
        """Comes before some other operation, which is not the one to fail."""
        try:
            self.flush()
        except OSError as error:
            self._failure = error

    def write(self, data: bytes) -> None:
        if not self._is_open():
            raise errors.error(errno.EPIPE)
        for start in range(0, len(data), content.PIECE):
            if not self._unsent:
                machine.unstarted.append(self._flush_aside)
                machine.at_end.append(self.flush)
            self._unsent += data[start : start + content.PIECE]
            if len(self._unsent) >= _RECEIVED:
                self.flush()

    def is_ready(self, patience: float | None) -> bool:
        if not self.received and not self.has_ended and self._is_open():
            try:
                data = as_bytes(checked(self.exchange({"op": "stream_receive", "limit": _RECEIVED}, patience)).get("data"))
            except TimeoutError:
                return False
            except OSError as error:
                self._failure = error
                return True
            self.received += data
            self.has_ended = not data
        return True

    def read(self, size: int, waits: bool = True) -> bytes:
        if not self.number:
            raise errors.error(errno.ENOTCONN)
        patience = self.timeout if waits and not self.flags & os.O_NONBLOCK else 0
        if size and not self.is_ready(patience):
            raise TimeoutError("timed out") if patience else errors.error(errno.EAGAIN)
        if self._failure and not self.received:
            failure, self._failure, self.has_ended = self._failure, None, True
            raise failure
        data = bytes(self.received[:size])
        del self.received[:size]
        return data

    def close(self) -> None:
        if self._is_open():
            try:
                self.flush()
            finally:
                machine.send({"op": "stream_close", "stream": self.number})
                self.number = 0
