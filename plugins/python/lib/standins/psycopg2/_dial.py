"""Finds the server that the settings ask for, with TLS or without, as sslmode says."""

import os
import socket
import ssl
import stat

from wasible import host

from . import _login, _settings
from ._exceptions import OperationalError
from ._settings import Server, Settings
from ._wire import CLOSED, Session

_TLS_REQUEST = (8).to_bytes(4) + (80877103).to_bytes(4)
_ATTEMPTS = {"disable": (False,), "allow": (False, True), "prefer": (True, False)}  # whether each asks for TLS
# A question about a session, and the answer that makes it the wanted kind.
_KINDS = {
    "read-write": (b"SHOW transaction_read_only", b"off", "session is read-only"),
    "read-only": (b"SHOW transaction_read_only", b"on", "session is not read-only"),
    "primary": (b"SELECT pg_catalog.pg_is_in_recovery()", b"f", "server is in hot standby mode"),
    "standby": (b"SELECT pg_catalog.pg_is_in_recovery()", b"t", "server is not in hot standby mode"),
}


class _Elsewhere(Exception):
    """This server is of no use, and the next may be."""


def _file(settings: Settings, key: str, default: str) -> str:
    return settings.get(key) or _settings.in_home(f".postgresql/{default}")


def _add_client(context: ssl.SSLContext, settings: Settings) -> None:
    if not os.path.exists(certificate := _file(settings, "sslcert", "postgresql.crt")):
        return
    if not os.path.exists(key := _file(settings, "sslkey", "postgresql.key")):
        raise _login.Rejected(f'certificate present, but not private key file "{key}"\n')
    status = os.stat(key)
    if status.st_mode & (stat.S_IRWXG | stat.S_IRWXO) & ~(stat.S_IRGRP if status.st_uid == 0 else 0):
        raise _login.Rejected(
            f'private key file "{key}" has group or world access; file must have permissions u=rw (0600) or less if owned by the current user, '
            "or permissions u=rw,g=r (0640) or less if owned by root\n"
        )
    context.load_cert_chain(certificate, key)


def _context(settings: Settings, server: Server) -> ssl.SSLContext:
    context, mode = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), settings["sslmode"]
    context.check_hostname = mode == "verify-full"
    if context.check_hostname and not server.name:
        raise _login.Rejected("host name must be specified for a verified SSL connection\n")
    if (root := _file(settings, "sslrootcert", "root.crt")) == "system":
        context.load_default_certs()
    elif os.path.exists(root):  # in any mode
        if os.path.exists(revoked := _settings.in_home(".postgresql/root.crl")):
            raise host.Unsupported(f"Checking the list of revoked certificates {revoked}")
        context.load_verify_locations(root)
    elif mode.startswith("verify"):
        raise _login.Rejected(
            f'root certificate file "{root}" does not exist\nEither provide the file or change sslmode to disable server certificate verification.\n'
        )
    else:
        context.verify_mode = ssl.CERT_NONE
    _add_client(context, settings)
    return context


def _connect(server: Server, timeout: int | None) -> socket.socket:
    made = socket.socket(socket.AF_UNIX if server.socket_path else socket.AF_INET)
    made.settimeout(timeout)
    try:
        made.connect(
            server.socket_path.replace("@", "\0", server.name[0] == "@") if server.socket_path else (server.address or server.name, server.port)
        )
    except (host.HostError, TimeoutError):
        raise
    except socket.gaierror as error:
        raise _Elsewhere(f'could not translate host name "{server.name}" to address: {error.strerror}\n') from None
    except OSError as error:
        where = "locally and accepting connections on that socket" if server.socket_path else "on that host and accepting TCP/IP connections"
        raise _Elsewhere(f"connection to server {server} failed: {error.strerror}\n\tIs the server running {where}?\n") from None
    return made


def _secure(session: Session, settings: Settings, server: Server) -> bytes:
    """Returns the server's certificate, or nothing if it has no TLS and need not."""
    session.socket.sendall(_TLS_REQUEST)
    answer = session.socket.recv(2)  # more than one byte would be text that TLS has not protected
    if answer == b"N":
        if settings["sslmode"] not in _ATTEMPTS:
            raise OperationalError("server does not support SSL, but SSL was required\n")
        return b""
    if answer != b"S":
        raise OperationalError(f"received invalid response to SSL negotiation: {answer[:1].decode('latin-1')}\n" if answer else CLOSED)
    try:
        session.socket = secured = _context(settings, server).wrap_socket(session.socket, server_hostname=server.name or None)
    except (host.HostError, TimeoutError):
        raise
    except OSError as error:
        raise _login.Rejected(f"SSL error: {error}\n") from None
    return secured.getpeercert(True) or b""


def _try(settings: Settings, server: Server, kind: str, failures: list[str]) -> Session | None:
    """Returns nothing if the server has turned down every attempt."""
    seconds = _settings.integer("connect_timeout", settings.get("connect_timeout", "0"))
    for wants_tls in (False,) if server.socket_path else _ATTEMPTS.get(settings["sslmode"], (True,)):
        session, is_plain = Session(_connect(server, max(seconds, 2) if seconds > 0 else None)), False
        try:
            certificate = _secure(session, settings, server) if wants_tls else b""
            is_plain = wants_tls and not certificate
            _login.log_in(session, settings, lambda: _settings.password(settings, server), certificate)
            session.socket.settimeout(None)
        except (_login.Rejected, OperationalError, ConnectionError) as failure:
            session.is_broken = True
            session.close()
            failures.append(f"connection to server {server} failed: {CLOSED if isinstance(failure, ConnectionError) else failure}")
            if isinstance(failure, _login.WrongPassword) and "password" not in settings:
                failures.append(f'password retrieved from file "{_settings.password_file(settings)}"\n')
            if is_plain or not isinstance(failure, _login.Rejected):
                break
            continue
        if kind in _KINDS and session.query(_KINDS[kind][0]).rows != [[_KINDS[kind][1]]]:
            session.close()
            raise _Elsewhere(f"connection to server {server} failed: {_KINDS[kind][2]}\n")
        return session
    return None


def dial(settings: Settings) -> tuple[Session, Server]:
    failures: list[str] = []
    wanted, servers = settings["target_session_attrs"], _settings.servers(settings)
    for kind, server in ((kind, server) for kind in (("standby", "any") if wanted == "prefer-standby" else (wanted,)) for server in servers):
        try:
            if session := _try(settings, server, kind, failures):
                return session, server
            break  # as in libpq, a failed login is not tried on the others
        except TimeoutError:
            failures.append(f"connection to server {server} failed: timeout expired\n")
        except _Elsewhere as failure:
            failures.append(str(failure))
    raise OperationalError("".join(failures))
