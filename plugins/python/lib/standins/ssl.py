"""TLS for clients. The host makes the handshake and checks the certificate, so no key comes here."""

import base64
import enum
import os
import socket
import sys
from typing import Any, NamedTuple

from wasible import host
from wasible.system import certificates, descriptors, process, streams, trust
from wasible.wire import as_bytes

# Libraries refuse to work unless this starts so.
OPENSSL_VERSION, OPENSSL_VERSION_INFO, OPENSSL_VERSION_NUMBER = "OpenSSL 3.0.0 stand-in of wasible's", (3, 0, 0, 0, 0), 0x30000000
HAS_SNI = HAS_ECDH = HAS_TLSv1_2 = HAS_TLSv1_3 = HAS_NEVER_CHECK_COMMON_NAME = True
HAS_ALPN = HAS_NPN = HAS_SSLv2 = HAS_SSLv3 = HAS_TLSv1 = HAS_TLSv1_1 = False
PROTOCOL_TLS, PROTOCOL_SSLv23, PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2, PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 2, 2, 3, 4, 5, 16, 17
OP_NO_SSLv2, OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_2, OP_NO_TLSv1_1, OP_NO_TLSv1_3 = 0, 1 << 25, 1 << 26, 1 << 27, 1 << 28, 1 << 29
OP_ALL, OP_NO_TICKET, OP_NO_COMPRESSION, OP_NO_RENEGOTIATION, OP_LEGACY_SERVER_CONNECT = 0x80000050, 1 << 14, 1 << 17, 1 << 30, 4
VERIFY_DEFAULT, VERIFY_CRL_CHECK_LEAF, VERIFY_CRL_CHECK_CHAIN, VERIFY_X509_STRICT = 0, 4, 12, 32
VERIFY_X509_TRUSTED_FIRST, VERIFY_X509_PARTIAL_CHAIN = 1 << 15, 1 << 19
SSL_ERROR_SSL, SSL_ERROR_WANT_READ, SSL_ERROR_WANT_WRITE, SSL_ERROR_SYSCALL, SSL_ERROR_ZERO_RETURN, SSL_ERROR_EOF = 1, 2, 3, 5, 6, 8
PEM_HEADER, PEM_FOOTER = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"


class VerifyMode(enum.IntEnum):
    CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = 0, 1, 2


class TLSVersion(enum.IntEnum):
    MINIMUM_SUPPORTED, MAXIMUM_SUPPORTED, SSLv3, TLSv1, TLSv1_1, TLSv1_2, TLSv1_3 = -2, -1, 0x300, 0x301, 0x302, 0x303, 0x304


class Purpose(enum.Enum):
    SERVER_AUTH, CLIENT_AUTH = "1.3.6.1.5.5.7.3.1", "1.3.6.1.5.5.7.3.2"


CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = VerifyMode


class SSLError(OSError):
    library, reason = "SSL", ""

    def __str__(self) -> str:
        return self.strerror or super().__str__()


class SSLCertVerificationError(SSLError, ValueError):
    reason, verify_code = "CERTIFICATE_VERIFY_FAILED", 1
    verify_message = property(lambda self: str(self).partition("failed: ")[2])


CertificateError = SSLCertVerificationError
SSLZeroReturnError, SSLWantReadError, SSLWantWriteError, SSLSyscallError, SSLEOFError = (
    type(f"SSL{name}Error", (SSLError,), {}) for name in ("ZeroReturn", "WantRead", "WantWrite", "Syscall", "EOF")
)


class MemoryBIO:
    __init__ = process.lacking("TLS other than on a socket")


class SSLObject(MemoryBIO):
    pass


class SSLSession(MemoryBIO):
    pass


class SSLContext:
    options, verify_flags = OP_ALL | OP_NO_SSLv3 | OP_NO_COMPRESSION, VERIFY_X509_TRUSTED_FIRST
    minimum_version, maximum_version = TLSVersion.TLSv1_2, TLSVersion.MAXIMUM_SUPPORTED
    post_handshake_auth, keylog_filename, hostname_checks_common_name = None, None, True
    wrap_bio = process.lacking("TLS other than on a socket")

    def __new__(cls, protocol: int = PROTOCOL_TLS, *args: object, **options: object) -> "SSLContext":
        self = super().__new__(cls)
        is_strict = protocol == PROTOCOL_TLS_CLIENT
        vars(self).update(protocol=protocol, _checks_name=is_strict, _mode=CERT_REQUIRED if is_strict else CERT_NONE, _sources=[], _client=())
        return self

    def __init__(self, *args: object, **options: object) -> None:
        self._sources: list[str | bytes]
        self._client: tuple[Any, ...]

    @property
    def check_hostname(self) -> bool:
        return self._checks_name

    @check_hostname.setter
    def check_hostname(self, checks: bool) -> None:
        self._checks_name: bool = bool(checks)
        if checks and self.verify_mode == CERT_NONE:
            self.verify_mode = CERT_REQUIRED

    @property
    def verify_mode(self) -> VerifyMode:
        return self._mode

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if mode == CERT_NONE and self._checks_name:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        self._mode: VerifyMode = VerifyMode(mode)

    def load_default_certs(self, purpose: Purpose = Purpose.SERVER_AUTH) -> None:
        self._sources.append(trust.MACHINES_OWN)

    set_default_verify_paths = load_default_certs

    def load_verify_locations(self, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
        if (cafile, capath, cadata) == (None, None, None):
            raise TypeError("cafile, capath and cadata cannot be all omitted")
        self._sources += [trust.lasting(path) for path in (cafile, capath) if path]
        if cadata:
            text = cadata if isinstance(cadata, str) else "".join(trust.pem(whole) for _, _, whole in certificates.elements(bytes(cadata)))
            self._sources.append(text.encode())

    def load_cert_chain(self, certfile: Any, keyfile: Any = None, password: object = None) -> None:
        if password:
            raise host.Unsupported("A client's key that has a password", "Give it a key without one")
        self._client = tuple(trust.lasting(path) for path in (certfile, keyfile or certfile))

    def set_ciphers(self, ciphers: str) -> None:
        if not sys._getframe(1).f_globals["__name__"].startswith(("urllib3", "botocore")):  # which set defaults of their own
            host.warnings.append(f"The ciphers {ciphers} are not applied: in the sandbox, wasible's own are used")

    def set_alpn_protocols(self, protocols: list[str]) -> None:
        """None is offered, which is as if the server had chosen none."""

    def _terms(self, name: str | None) -> dict[str, object]:
        only_one = self.minimum_version in (TLSVersion.TLSv1_3, TLSVersion.MAXIMUM_SUPPORTED) or self.options & OP_NO_TLSv1_2
        if only_one or self.verify_flags & VERIFY_CRL_CHECK_LEAF:
            raise host.Unsupported("Insisting on TLS 1.3, or checking lists of revoked certificates,")
        terms: dict[str, object] = {"server_name": name or "", "insecure": self._mode == CERT_NONE, "any_name": not self._checks_name}
        if self._mode != CERT_NONE:
            if not self._sources:
                raise SSLCertVerificationError(1, "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: no authority is trusted")
            terms["ca_file"] = trust.ca_file(self._sources)
        return terms | dict(zip(("client_cert", "client_key"), self._client, strict=False))

    def wrap_socket(
        self, sock: socket.socket, server_side: bool = False, do_handshake_on_connect: bool = True, suppress_ragged_eofs: bool = True,
        server_hostname: Any = None, session: None = None,
    ) -> "SSLSocket":  # fmt: skip
        if server_side or isinstance(sock, SSLSocket):
            raise host.Unsupported("TLS as a server, or within TLS,")
        if self._checks_name and not server_hostname:
            raise ValueError("check_hostname requires server_hostname")
        timeout = sock.gettimeout()
        wrapped = SSLSocket(sock.family, sock.type, sock.proto, sock.detach())
        wrapped.settimeout(timeout)
        wrapped.context, wrapped.server_hostname = self, server_hostname and os.fsdecode(server_hostname).encode("idna").decode()
        if wrapped._connection().number:  # even if told to wait, so that nothing can be sent in the clear
            wrapped.do_handshake()
        return wrapped


class SSLSocket(socket.socket):
    context: SSLContext
    server_hostname: str | None = None
    server_side, session = False, None
    _certificate = b""
    unwrap = process.lacking("Leaving TLS on a connection")
    version = cipher = get_channel_binding = process.lacking("Asking for the details of a TLS session")

    def _connection(self) -> streams.Stream:
        stream = descriptors.get(self)
        assert isinstance(stream, streams.Stream)
        return stream

    def connect(self, address: Any, /) -> None:
        super().connect(address)
        self.do_handshake()

    def do_handshake(self, block: bool = False) -> None:
        if self._certificate:
            return
        try:
            result = self._connection().exchange({"op": "stream_tls", "tls": self.context._terms(self.server_hostname)}, self.gettimeout() or None)
            message = result.get("error", {}).get("message", "")
            if result.get("error", {}).get("code") == "failed" and not message.startswith("[Errno"):
                if "x509: " in message:
                    raise SSLCertVerificationError(1, f"[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {message.partition('x509: ')[2]}")
                raise SSLError(1, f"[SSL] {message}")
            self._certificate = as_bytes(streams.checked(result).get("data"))
        except BaseException:
            self.close()
            raise

    def getpeercert(self, binary_form: bool = False) -> Any:
        if not self._certificate:
            raise ValueError("handshake not done yet")
        return self._certificate if binary_form else {} if self.context.verify_mode == CERT_NONE else certificates.as_dict(self._certificate)

    def selected_alpn_protocol(self) -> None:
        return None

    def pending(self) -> int:
        return len(self._connection().received)

    def read(self, len: int = 1024, buffer: Any = None) -> bytes | int:
        return self.recv(len) if buffer is None else self.recv_into(buffer, len)

    def write(self, data: bytes) -> int:
        return self.send(data)


def create_default_context(purpose: Purpose = Purpose.SERVER_AUTH, *, cafile: Any = None, capath: Any = None, cadata: Any = None) -> SSLContext:
    context = SSLContext(PROTOCOL_TLS_CLIENT if purpose is Purpose.SERVER_AUTH else PROTOCOL_TLS_SERVER)
    if cafile or capath or cadata:
        context.load_verify_locations(cafile, capath, cadata)
    else:
        context.load_default_certs()
    return context


def _create_unverified_context(
    protocol: object = None, *, cert_reqs: int = CERT_NONE, check_hostname: bool = False, certfile: Any = None, keyfile: Any = None, **trusted: Any
) -> SSLContext:
    context = create_default_context(**trusted)
    context.check_hostname, context.verify_mode = check_hostname, cert_reqs
    if certfile:
        context.load_cert_chain(certfile, keyfile)
    return context


_create_default_https_context, _create_stdlib_context = create_default_context, _create_unverified_context
DER_cert_to_PEM_cert, RAND_bytes = trust.pem, os.urandom


def PEM_cert_to_DER_cert(text: str) -> bytes:
    if not text.startswith(PEM_HEADER) or not text.strip().endswith(PEM_FOOTER):
        raise ValueError("Invalid PEM encoding")
    return base64.b64decode(text.strip()[len(PEM_HEADER) : -len(PEM_FOOTER)])


def cert_time_to_seconds(cert_time: str) -> int:
    import calendar
    import time

    return calendar.timegm(time.strptime(cert_time, "%b %d %H:%M:%S %Y GMT"))


def get_server_certificate(addr: tuple[str, int], ssl_version: int = PROTOCOL_TLS_CLIENT, ca_certs: Any = None, timeout: float | None = None) -> str:
    context = _create_unverified_context(cert_reqs=CERT_REQUIRED if ca_certs else CERT_NONE, cafile=ca_certs)
    with context.wrap_socket(socket.create_connection(addr, timeout), server_hostname=addr[0]) as connection:
        return trust.pem(connection.getpeercert(True))


class DefaultVerifyPaths(NamedTuple):
    cafile: str | None
    capath: str | None
    openssl_cafile_env: str = "SSL_CERT_FILE"
    openssl_cafile: str = trust.BUNDLES[0]
    openssl_capath_env: str = "SSL_CERT_DIR"
    openssl_capath: str = "/etc/ssl/certs"


def get_default_verify_paths() -> DefaultVerifyPaths:
    return DefaultVerifyPaths(trust.own_bundle(), os.environ.get("SSL_CERT_DIR") or "/etc/ssl/certs")
