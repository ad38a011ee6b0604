"""Reads an X.509 certificate into the dict that ssl gives. The host has checked it."""

import datetime
import ipaddress
from typing import Any

_ATTRIBUTES = {
    "550403": "commonName", "550404": "surname", "550405": "serialNumber", "550406": "countryName", "550407": "localityName",
    "550408": "stateOrProvinceName", "550409": "streetAddress", "55040a": "organizationName", "55040b": "organizationalUnitName",
    "2a864886f70d010901": "emailAddress", "0992268993f22c640119": "domainComponent",
}  # fmt: skip
_ALTERNATIVE_NAMES = bytes.fromhex("551d11")
_NAME_KINDS = {0x81: "email", 0x82: "DNS", 0x86: "URI"}
_ADDRESS, _VERSION, _EXTENSIONS, _SHORT_TIME, _WIDE_TEXT = 0x87, 0xA0, 0xA3, 0x17, 0x1E


def elements(der: bytes) -> list[tuple[int, bytes, bytes]]:
    """Returns the tag, the content and the whole of each."""
    found, at = [], 0
    while at < len(der):
        size, start = int.from_bytes(der[at + 1 : at + 2]), at + 2
        if size & 0x80:
            size, start = int.from_bytes(der[start : start + (size & 0x7F)]), start + (size & 0x7F)
        found.append((der[at], der[start : start + size], der[at : start + size]))
        at = start + size
    return found


def _name(der: bytes) -> tuple[object, ...]:
    def pair(attribute: bytes) -> tuple[str, str]:
        (_, kind, _), (tag, text, _) = elements(attribute)
        return _ATTRIBUTES.get(kind.hex(), kind.hex()), text.decode("utf-16-be" if tag == _WIDE_TEXT else "utf-8", "replace")

    return tuple(tuple(pair(attribute[1]) for attribute in elements(part[1])) for part in elements(der))


def _time(tag: int, text: bytes) -> str:
    century = b"" if tag != _SHORT_TIME else b"19" if text >= b"50" else b"20"
    moment = datetime.datetime.fromisoformat(f"{(full := (century + text).decode())[:8]}T{full[8:14]}")
    return f"{moment:%b} {moment.day:2} {moment:%H:%M:%S %Y} GMT"


def _alternatives(extensions: bytes) -> list[tuple[str, str]]:
    for extension in elements(elements(extensions)[0][1]):
        if (parts := elements(extension[1]))[0][1] == _ALTERNATIVE_NAMES:
            return [
                ("IP Address", str(ipaddress.ip_address(name))) if tag == _ADDRESS else (_NAME_KINDS[tag], name.decode())
                for tag, name, _ in elements(elements(parts[-1][1])[0][1])
                if tag == _ADDRESS or tag in _NAME_KINDS
            ]
    return []


def as_dict(der: bytes) -> dict[str, Any]:
    fields = elements(elements(elements(der)[0][1])[0][1])
    version = fields.pop(0)[1][-1] + 1 if fields[0][0] == _VERSION else 1
    serial, _, issuer, validity, subject = (field[1] for field in fields[:5])
    begin, end = (_time(tag, text) for tag, text, _ in elements(validity))
    found = {"subject": _name(subject), "issuer": _name(issuer), "version": version, "serialNumber": (serial.lstrip(b"\0") or b"\0").hex().upper()}
    found |= {"notBefore": begin, "notAfter": end}
    if fields[-1][0] == _EXTENSIONS and (names := _alternatives(fields[-1][1])):
        found["subjectAltName"] = tuple(names)
    return found
