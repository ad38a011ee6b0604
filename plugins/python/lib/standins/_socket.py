"""What the socket module stands on. It can make TCP and unix connections, and nothing else."""

import errno as _errno
import os as _os
import typing as _typing

from wasible import host as _host
from wasible.system import descriptors as _descriptors
from wasible.system import errors as _errors
from wasible.system import names as _names
from wasible.system import process as _process
from wasible.system import scratch as _scratch
from wasible.system import streams as _streams

_Any = _typing.Any

AF_UNSPEC, AF_UNIX, AF_INET, AF_INET6 = 0, 1, 2, 10
SOCK_STREAM, SOCK_DGRAM, SOCK_RAW = 1, 2, 3
SOL_SOCKET, SOL_IP, SOL_TCP, SOMAXCONN = 1, 0, 6, 4096
SO_REUSEADDR, SO_TYPE, SO_ERROR, SO_BROADCAST, SO_SNDBUF, SO_RCVBUF, SO_KEEPALIVE, SO_LINGER = 2, 3, 4, 6, 7, 8, 9, 13
IPPROTO_IP, IPPROTO_ICMP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_IPV6, IPV6_V6ONLY = 0, 1, 6, 17, 41, 26
TCP_NODELAY, TCP_KEEPIDLE, TCP_KEEPINTVL, TCP_KEEPCNT = 1, 4, 5, 6
SHUT_RD, SHUT_WR, SHUT_RDWR = 0, 1, 2
MSG_PEEK, MSG_DONTWAIT, MSG_WAITALL, MSG_NOSIGNAL = 2, 64, 256, 16384
AI_PASSIVE, AI_CANONNAME, AI_NUMERICHOST, AI_V4MAPPED, AI_ALL, AI_ADDRCONFIG, AI_NUMERICSERV = 1, 2, 4, 8, 16, 32, 1024
EAI_NONAME, EAI_AGAIN, EAI_FAIL, EAI_NODATA, EAI_FAMILY, EAI_SERVICE, EAI_SYSTEM = -2, -3, -4, -5, -6, -8, -11
has_ipv6 = False  # or urllib3 would try to listen when it is imported. Connections reach IPv6 all the same

error, timeout, gaierror, herror = OSError, TimeoutError, _streams.gaierror, _names.herror
getaddrinfo, gethostbyname, gethostbyname_ex, gethostbyaddr = _names.getaddrinfo, _names.gethostbyname, _names.gethostbyname_ex, _names.gethostbyaddr
getservbyname, getservbyport, gethostname = _names.getservbyname, _names.getservbyport, _process.hostname
inet_aton, inet_ntoa, inet_pton, inet_ntop = _names.inet_aton, _names.inet_ntoa, _names.inet_pton, _names.inet_ntop
getnameinfo, socketpair = _process.lacking("socket.getnameinfo"), _process.lacking("A pair of sockets, which asyncio needs,")
close, dup = _os.close, _os.dup

_default_timeout: float | None = None


def getdefaulttimeout() -> float | None:
    return _default_timeout


def setdefaulttimeout(seconds: float | None, /) -> None:
    global _default_timeout
    _default_timeout = seconds


def htons(number: int, /) -> int:
    return int.from_bytes(number.to_bytes(2), "little")


def htonl(number: int, /) -> int:
    return int.from_bytes(number.to_bytes(4), "little")


ntohs, ntohl = htons, htonl


class socket:
    __slots__ = ("_family", "_fd", "_options")

    def __init__(self, family: int = AF_INET, type: int = SOCK_STREAM, proto: int = 0, fileno: int | None = None) -> None:
        self._family, self._fd = AF_INET if family == -1 else family, -1
        self._options: dict[tuple[int, int], _Any] = {(SOL_SOCKET, SO_TYPE): SOCK_STREAM}
        if type not in (-1, SOCK_STREAM) or self._family not in (AF_UNIX, AF_INET, AF_INET6):
            raise _host.Unsupported("A socket for UDP, or any but a TCP or unix connection,")
        _host.touch()
        self._fd = _descriptors.add(_streams.Stream()) if fileno is None else fileno
        self._stream.timeout = _default_timeout

    family = property(lambda self: self._family)
    type = property(lambda self: SOCK_STREAM)
    proto = property(lambda self: 0)
    timeout = property(lambda self: self.gettimeout())
    bind = listen = _accept = _process.lacking("Listening on a socket, or choosing its own address,")

    @property
    def _stream(self) -> _streams.Stream:
        if not isinstance(stream := _descriptors.get(self._fd), _streams.Stream):
            raise _errors.error(_errno.ENOTSOCK)
        return stream

    def fileno(self) -> int:
        return self._fd

    def connect(self, address: _Any, /) -> None:
        if self._family == AF_UNIX:
            if _os.fsdecode(address).startswith("\0"):
                raise _host.Unsupported("An abstract unix socket")
            return self._stream.open(_scratch.locate(address), address)
        name, port = _os.fsdecode(address[0]) or "localhost", int(address[1])
        self._stream.open(f"[{name}]:{port}" if ":" in name else f"{name}:{port}", (name, port))

    def connect_ex(self, address: _Any, /) -> int:
        try:
            self.connect(address)
        except TimeoutError:
            return _errno.EAGAIN
        except OSError as failure:
            if not failure.errno or failure.errno < 0:
                raise
            return failure.errno
        return 0

    def send(self, data: _Any, flags: int = 0, /) -> int:
        self._stream.write(chunk := bytes(memoryview(data)))
        return len(chunk)

    def sendall(self, data: _Any, flags: int = 0, /) -> None:
        self.send(data)

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        data = self._stream.read(size, not flags & MSG_DONTWAIT)
        while flags & MSG_WAITALL and len(data) < size and (more := self._stream.read(size - len(data))):
            data += more
        if flags & MSG_PEEK:
            self._stream.received[:0] = data
        return data

    def recv_into(self, buffer: _Any, nbytes: int = 0, flags: int = 0) -> int:
        view = memoryview(buffer).cast("B")
        data = self.recv(nbytes or len(view), flags)
        view[: len(data)] = data
        return len(data)

    def settimeout(self, seconds: float | None, /) -> None:
        if seconds is not None and seconds < 0:
            raise ValueError("Timeout value out of range")
        self._stream.timeout = None if seconds is None else float(seconds)

    def gettimeout(self) -> float | None:
        return self._stream.timeout if self._fd >= 0 else None

    def setblocking(self, flag: bool, /) -> None:
        self.settimeout(None if flag else 0)

    def getblocking(self) -> bool:
        return self.gettimeout() != 0

    def setsockopt(self, level: int, option: int, value: _Any, /) -> None:
        """Takes those that only tune a connection. The host's own have no delay, and are kept alive."""
        if level != IPPROTO_TCP and (level != SOL_SOCKET or option not in (SO_REUSEADDR, SO_SNDBUF, SO_RCVBUF, SO_KEEPALIVE, SO_LINGER)):
            raise _host.Unsupported(f"The socket option {option} of level {level}")
        self._options[level, option] = value

    def getsockopt(self, level: int, option: int, /) -> _Any:
        return self._options.get((level, option), 0)

    def getpeername(self) -> _Any:
        if not self._stream.number:
            raise _errors.error(_errno.ENOTCONN)
        return self._stream.peer

    def getsockname(self) -> _Any:
        raise _errors.error(_errno.EOPNOTSUPP, "the sandbox does not tell a socket's own address")

    def shutdown(self, how: int, /) -> None:
        self.getpeername()
        if how == SHUT_WR:
            raise _host.Unsupported("Closing one direction of a connection")
        self._stream.flush()
        self._stream.has_ended = True

    def detach(self) -> int:
        fd, self._fd = self._fd, -1
        return fd

    def close(self) -> None:
        if self._fd >= 0:
            _descriptors.close(socket.detach(self))

    def __del__(self) -> None:
        socket.close(self)


SocketType = socket
