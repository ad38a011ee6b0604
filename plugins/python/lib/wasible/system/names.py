"""Addresses and names of hosts and services, as _socket offers them."""

import errno
import ipaddress
import os
from typing import Any

from wasible import host
from wasible.system import machine, streams

AF_INET, AF_INET6 = 2, 10
_STREAM, _NUMERIC_HOST, _CANONICAL = 1, 4, 2
_PROTOCOLS = {1: 6, 2: 17, 3: 0}  # by the type of socket


class herror(OSError):
    __module__ = "socket"


def _is_number(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return False


def _getent(table: str, key: str) -> list[list[str]]:
    if host.on_controller:
        raise host.Unsupported(f"Looking up {key} on the controller, other than to connect to it,", "Look it up on a host, with the getent module")
    result = machine.do("exec", argv=["getent", table, "--", key], query=True)
    return [line.split() for line in str(result.get("stdout", "")).splitlines()]


def _addresses(name: str) -> tuple[str, list[str]]:
    """Returns the canonical name too."""
    if _is_number(name):
        return name, [name]
    if name == "localhost" and host.on_controller:
        return name, ["127.0.0.1"]
    if not (rows := _getent("ahosts", name)):
        raise streams.unknown_name()
    return (rows[0][2:] or [name])[0], list(dict.fromkeys(row[0] for row in rows))


def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> list[tuple[Any, ...]]:
    """Leaves a name as it is for one who is about to connect, since the grant has the name and the machine resolves it."""
    name = "localhost" if host is None else os.fsdecode(host)
    service = os.fsdecode(port) if isinstance(port, bytes) else port or 0
    number = int(service) if str(service).isdigit() else getservbyname(str(service))
    if flags & _NUMERIC_HOST and not _is_number(name):
        raise streams.unknown_name()
    if number and type == _STREAM and not flags & _CANONICAL and not _is_number(name):
        return [(family or AF_INET, type, _PROTOCOLS[type], "", (name, number))]
    canonical, addresses = _addresses(name)
    found = [
        (own, kind, protocol, canonical if flags & _CANONICAL else "", (address, number, 0, 0) if own == AF_INET6 else (address, number))
        for address in addresses
        for kind, protocol in _PROTOCOLS.items()
        if family in (0, own := AF_INET6 if ":" in address else AF_INET) and type in (0, kind) and proto in (0, protocol)
    ]
    if not found:
        raise streams.unknown_name()
    return found


def gethostbyname_ex(name: str, /) -> tuple[str, list[str], list[str]]:
    found = getaddrinfo(name, 0, AF_INET, _STREAM, 0, _CANONICAL)
    return found[0][3], [], [entry[4][0] for entry in found]


def gethostbyname(name: str, /) -> str:
    return gethostbyname_ex(name)[2][0]


def gethostbyaddr(address: str, /) -> tuple[str, list[str], list[str]]:
    if not (rows := _getent("hosts", _addresses(address)[1][0])):
        raise herror(1, "Unknown host")
    return rows[0][1], rows[0][2:], [row[0] for row in rows]


def getservbyname(name: str, protocol: str = "tcp", /) -> int:
    if name in ("http", "https"):
        return 80 if name == "http" else 443
    if not (rows := _getent("services", f"{name}/{protocol}")):
        raise OSError("service/proto not found")
    return int(rows[0][1].partition("/")[0])


def getservbyport(port: int, protocol: str = "tcp", /) -> str:
    if not (rows := _getent("services", f"{port}/{protocol}")):
        raise OSError("port/proto not found")
    return rows[0][0]


def _kind(family: int) -> type[ipaddress.IPv4Address] | type[ipaddress.IPv6Address]:
    if family not in (AF_INET, AF_INET6):
        raise OSError(errno.EAFNOSUPPORT, os.strerror(errno.EAFNOSUPPORT))
    return ipaddress.IPv4Address if family == AF_INET else ipaddress.IPv6Address


def inet_pton(family: int, text: str, /) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"inet_pton() argument 2 must be str, not {type(text).__name__}")
    try:
        return _kind(family)(text.replace("%", "!")).packed
    except ValueError:
        raise OSError("illegal IP address string passed to inet_pton") from None


def inet_ntop(family: int, packed: bytes, /) -> str:
    return str(_kind(family)(bytes(packed)))


def inet_aton(text: str, /) -> bytes:
    """Takes the old short and octal forms too."""
    try:
        *first, last = (
            int(part if part.isalnum() else "", 16 if part[:2] in ("0x", "0X") else 8 if part[0] == "0" else 10) for part in text.split(".")
        )
        if len(first) < 4:
            return bytes(first) + last.to_bytes(4 - len(first))
    except (ValueError, IndexError, OverflowError):
        pass
    raise OSError("illegal IP address string passed to inet_aton")


def inet_ntoa(packed: bytes, /) -> str:
    return inet_ntop(AF_INET, packed)
