"""Turns the authorities that a plugin trusts into the one file that the host takes."""

import base64
import os
from typing import Any

from wasible import host
from wasible.system import machine, scratch, status

BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem")
MACHINES_OWN = ""


def pem(der: bytes) -> str:
    text = base64.b64encode(der).decode()
    return "\n".join(["-----BEGIN CERTIFICATE-----", *(text[at : at + 64] for at in range(0, len(text), 64)), "-----END CERTIFICATE-----\n"])


def own_bundle() -> str | None:
    return os.environ.get("SSL_CERT_FILE") or next(filter(os.path.exists, BUNDLES), None)


def _is_public_bundle(source: str | bytes) -> bool:
    return isinstance(source, str) and source.startswith(status.PACKAGES) and source.endswith("/cacert.pem")


def _read(source: str | bytes) -> bytes:
    if isinstance(source, bytes):
        return source
    if source == MACHINES_OWN:
        return _read(bundle) if (bundle := own_bundle()) else b""
    if os.path.isdir(source):  # as in OpenSSL, only the names that are hashes count
        return b"\n".join(_read(f"{source}/{name}") for name in os.listdir(source) if name[8:9] == "." and name[9:].isdigit())
    with open(source, "rb") as file:
        return file.read()


def lasting(given: Any) -> str:
    """Returns the path of a file for the handshake. A temporary one may be gone by then, so it is copied."""
    os.stat(given)
    path = scratch.locate(given)
    return _kept(_read(path)) if scratch.root_of(path) else path


def _kept(data: bytes) -> str:
    made: dict[bytes, str] = machine.fixed.setdefault("for tls", {})
    if data not in made:
        path = f"{scratch.private_folder()}/tls-{len(made)}.pem"
        machine.do("write", path, path=path, data=data)
        made[data] = path
    return made[data]


def ca_file(sources: list[str | bytes]) -> str:
    """Each source is a path, or PEM itself. An empty answer stands for the machine's own authorities."""
    if any(map(_is_public_bundle, sources)) and (host.on_controller or own_bundle()):
        # So do distributions with certifi. It spares sending the bundle, and honours the authorities that an operator has added.
        sources = [MACHINES_OWN if _is_public_bundle(source) else source for source in sources]
    first, *others = dict.fromkeys(sources)
    if not others and isinstance(first, str) and not first.startswith(status.PACKAGES) and not (first and os.path.isdir(first)):
        return first
    return _kept(b"\n".join(map(_read, (first, *others))))
