"""Starts a session, and answers the server's demand for a password: plain, MD5 or SCRAM (RFC 5802 and 7677)."""

import base64
import hashlib
import hmac
import os
import stringprep
import unicodedata
from collections.abc import Callable

from wasible import host
from wasible.system import certificates

from . import _reports
from ._exceptions import OperationalError
from ._settings import Settings
from ._wire import Session

_VERSION = 3 << 16
_ACCEPTED, _PLAIN, _MD5, _SASL, _SASL_CONTINUE, _SASL_FINAL = 0, 3, 5, 10, 11, 12
_SCRAM, _BOUND_SCRAM = b"SCRAM-SHA-256", b"SCRAM-SHA-256-PLUS"
_FROM_ENVIRONMENT = {"datestyle": "PGDATESTYLE", "timezone": "PGTZ", "geqo": "PGGEQO"}
# The hash that binds a login to a certificate, by the algorithm of its signature (RFC 5929): RSA's, then ECDSA's.
_BINDING_HASHES = {
    "2a864886f70d010104": "sha256", "2a864886f70d010105": "sha256", "2a864886f70d01010b": "sha256", "2a864886f70d01010c": "sha384",
    "2a864886f70d01010d": "sha512", "2a8648ce3d0401": "sha256", "2a8648ce3d040302": "sha256", "2a8648ce3d040303": "sha384",
    "2a8648ce3d040304": "sha512",
}  # fmt: skip
_PROHIBITED = (
    stringprep.in_table_a1, stringprep.in_table_c21_c22, stringprep.in_table_c3, stringprep.in_table_c4, stringprep.in_table_c5,
    stringprep.in_table_c6, stringprep.in_table_c7, stringprep.in_table_c8, stringprep.in_table_c9,
)  # fmt: skip


class Rejected(Exception):
    """The server has said no, and may say yes with TLS or without it."""


class WrongPassword(Rejected):
    pass


def _prepared(password: str) -> bytes:
    """Is SASLprep (RFC 4013). PostgreSQL takes a password that fails it as it is, and judges it before it is normalized."""
    text = "".join(" " if stringprep.in_table_c12(c) else "" if stringprep.in_table_b1(c) else c for c in password)
    is_bad = not text or any(is_in(c) for c in text for is_in in _PROHIBITED)
    if any(map(stringprep.in_table_d1, text)):
        is_bad = is_bad or any(map(stringprep.in_table_d2, text)) or not (stringprep.in_table_d1(text[0]) and stringprep.in_table_d1(text[-1]))
    return os.fsencode(password if is_bad else unicodedata.normalize("NFKC", text))


def _binding(certificate: bytes) -> bytes:
    _, algorithm, _ = certificates.elements(certificates.elements(certificate)[0][1])
    name = _BINDING_HASHES.get(certificates.elements(algorithm[1])[0][1].hex())
    return hashlib.new(name, certificate).digest() if name else b""


def _answer(session: Session, wanted: bytes) -> bytes:
    kind, body = session.receive()
    if kind == b"E":
        fields = session.fields(body)
        raise (WrongPassword if fields.get("C") == "28P01" else Rejected)(_reports.text_of(fields))
    if kind != wanted:
        raise OperationalError(f"expected authentication request from server, but received {kind.decode('latin-1')}\n")
    return body


def _demand(session: Session, wanted: int | None = None) -> tuple[int, bytes]:
    body = _answer(session, b"R")
    if wanted not in (None, code := int.from_bytes(body[:4])):
        raise OperationalError("the server has broken off the authentication\n")
    return code, body[4:]


def _scram(session: Session, password: str, binding: bytes, flag: bytes) -> None:
    def signed(key: bytes, text: bytes) -> bytes:
        return hmac.digest(key, text, "sha256")

    header, nonce = flag + b",,", base64.b64encode(os.urandom(18))
    first = b"n=,r=" + nonce
    session.send(b"p", (_BOUND_SCRAM if binding else _SCRAM) + b"\0" + len(header + first).to_bytes(4) + header + first)
    _, challenge = _demand(session, _SASL_CONTINUE)
    terms = {part[:2]: part[2:] for part in challenge.split(b",")}
    if list(terms) != [b"r=", b"s=", b"i="] or not terms[b"r="].startswith(nonce) or not terms[b"i="].isdigit():
        raise OperationalError("malformed SCRAM message\n")
    salted = hashlib.pbkdf2_hmac("sha256", _prepared(password), base64.b64decode(terms[b"s="]), int(terms[b"i="]))
    final = b"c=" + base64.b64encode(header + binding) + b",r=" + terms[b"r="]
    transcript, key = b",".join((first, challenge, final)), signed(salted, b"Client Key")
    proof = bytes(a ^ b for a, b in zip(key, signed(hashlib.sha256(key).digest(), transcript), strict=True))
    session.send(b"p", final + b",p=" + base64.b64encode(proof))
    if not hmac.compare_digest(_demand(session, _SASL_FINAL)[1], b"v=" + base64.b64encode(signed(signed(salted, b"Server Key"), transcript))):
        raise OperationalError("incorrect server signature\n")


def _greeting(settings: Settings) -> bytes:
    said = {"user": settings["user"], "database": settings["dbname"]}
    said["application_name"] = settings.get("application_name") or settings.get("fallback_application_name", "")
    said |= {key: settings.get(key, "") for key in ("options", "replication", "client_encoding")}
    if said["client_encoding"] == "auto":  # the locale's, which in the sandbox is always this
        said["client_encoding"] = "UTF8"
    said |= {key: text for key, variable in _FROM_ENVIRONMENT.items() if (text := os.environ.get(variable, "")).lower() != "default"}
    return _VERSION.to_bytes(4) + os.fsencode("".join(f"{key}\0{text}\0" for key, text in said.items() if text)) + b"\0"


def log_in(session: Session, settings: Settings, find_password: Callable[[], str], certificate: bytes) -> None:
    """Takes the server's certificate if there is TLS."""
    session.send(b"", _greeting(settings))
    method, detail = _demand(session)
    offered = detail.split(b"\0") if method == _SASL else []
    possible = _binding(certificate) if certificate and settings["channel_binding"] != "disable" else b""
    binding = possible if _BOUND_SCRAM in offered else b""
    if settings["channel_binding"] == "require" and not binding:
        raise OperationalError("channel binding is required, but the server did not offer an authentication method that supports it\n")
    if method != _ACCEPTED:
        if method not in (_PLAIN, _MD5) and not binding and _SCRAM not in offered:
            raise host.Unsupported("Logging in to PostgreSQL with GSSAPI, SSPI or OAuth")
        if not (password := find_password()):
            raise OperationalError("fe_sendauth: no password supplied\n")
        if method == _PLAIN:
            session.send(b"p", os.fsencode(password) + b"\0")
        elif method == _MD5:
            stored = hashlib.md5(os.fsencode(password + settings["user"])).hexdigest()
            session.send(b"p", f"md5{hashlib.md5(stored.encode() + detail).hexdigest()}\0".encode())
        else:
            _scram(session, password, binding, b"p=tls-server-end-point" if binding else b"y" if possible else b"n")
        _demand(session, _ACCEPTED)
    try:
        _answer(session, b"Z")
    except Rejected as late:  # such as a database that does not exist, which no other attempt would mend
        raise OperationalError(str(late)) from None
