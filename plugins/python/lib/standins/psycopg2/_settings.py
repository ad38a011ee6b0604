"""Completes a connection's settings as libpq does: from a service, the environment, defaults and the password file."""

import os
import pwd
import re
import stat
from typing import NamedTuple

from wasible import host

from ._dsn import VARIABLES
from ._exceptions import OperationalError

Settings = dict[str, str]

_LINUX_SOCKETS = "/var/run/postgresql"
_SYSTEM_FOLDERS = ("/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc")
_CHOICES = {
    "sslmode": "prefer disable allow require verify-ca verify-full",
    "channel_binding": "prefer disable require",
    "target_session_attrs": "any read-write read-only primary standby prefer-standby",
}
# Of these settings, only such values can be honoured.
_ONLY = {
    "gssencmode": "disable prefer", "gssdelegation": "0", "requirepeer": "", "require_auth": "", "load_balance_hosts": "disable", "sslpassword": "",
    "sslcertmode": "allow", "sslcrl": "", "sslcrldir": "", "sslsni": "1", "sslcompression": "0", "sslnegotiation": "postgres",
    "ssl_min_protocol_version": "TLSv1 TLSv1.1 TLSv1.2", "ssl_max_protocol_version": "TLSv1.3",
}  # fmt: skip
_TUNING = ("keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout")


class Server(NamedTuple):
    name: str  # a host's, or a socket's folder
    address: str  # is dialled in place of the name
    port: int

    @property
    def socket_path(self) -> str | None:
        return f"{self.name}/.s.PGSQL.{self.port}" if self.name.startswith(("/", "@")) and not self.address else None

    def __str__(self) -> str:
        return f'on socket "{self.socket_path}"' if self.socket_path else f'at "{self.address or self.name}", port {self.port}'


def in_home(name: str) -> str:
    return os.path.expanduser(f"~/{name}")


def integer(key: str, text: str) -> int:
    if not re.fullmatch(r"\s*[-+]?[0-9]+\s*", text):
        raise OperationalError(f'invalid integer value "{text}" for connection option "{key}"\n')
    return int(text)


def _lines(path: str) -> list[str]:
    try:
        with open(path, errors="surrogateescape") as file:
            return file.read().split("\n")
    except (FileNotFoundError, NotADirectoryError):
        return []


def _service(name: str) -> Settings:
    folders = [os.environ["PGSYSCONFDIR"]] if "PGSYSCONFDIR" in os.environ else _SYSTEM_FOLDERS
    for path in (os.environ.get("PGSERVICEFILE") or in_home(".pg_service.conf"), *(f"{folder}/pg_service.conf" for folder in folders)):
        lines = [line.strip() for line in _lines(path)]
        if f"[{name}]" not in lines:
            continue
        found: Settings = {}
        first = lines.index(f"[{name}]") + 1
        for number, line in enumerate(lines[first:], first + 1):
            key, equals, text = line.partition("=")
            if line.startswith("["):
                break
            if line.startswith("ldap"):
                raise host.Unsupported("Looking up a PostgreSQL service in LDAP")
            if equals and key in VARIABLES and key != "service":
                found.setdefault(key, text)
            elif line and not line.startswith("#"):
                raise OperationalError(f'syntax error in service file "{path}", line {number}\n')
        return found
    raise OperationalError(f'definition of service "{name}" not found\n')


def completed(given: Settings) -> Settings:
    inherited = {key: os.environ[variable] for key, variable in VARIABLES.items() if variable and variable in os.environ}
    service = (inherited | given).get("service")
    settings = {key: text for key, text in (inherited | (_service(service) if service else {}) | given).items() if text}
    if settings.get("requiressl", "").startswith("1"):
        settings.setdefault("sslmode", "require")
    if settings.get("sslrootcert") == "system" and settings.setdefault("sslmode", "verify-full") != "verify-full":
        raise OperationalError(f'weak sslmode "{settings["sslmode"]}" may not be used with sslrootcert=system (use "verify-full")\n')
    for key, choices in _CHOICES.items():
        if settings.setdefault(key, choices.split()[0]) not in choices.split():
            raise OperationalError(f'invalid {key} value: "{settings[key]}"\n')
    for key, possible in _ONLY.items():
        if key in settings and settings[key] not in possible.split():
            raise host.Unsupported(f"PostgreSQL's connection setting {key}" + (f"={settings[key]}" if possible else ""))
    if tuned := [key for key in _TUNING if key in settings] + ["keepalives"] * (settings.get("keepalives") == "0"):
        host.warnings.append(f"In the sandbox, wasible keeps connections alive in its own way. These are not applied: {', '.join(tuned)}")
    if "user" not in settings:
        settings["user"] = pwd.getpwuid(os.geteuid()).pw_name
    settings.setdefault("dbname", settings["user"])
    return settings


def _default_folder() -> str:
    """libpq has it compiled in. Anyone could listen in /tmp, so that is only for systems whose packages use it."""
    return _LINUX_SOCKETS if os.path.isdir(_LINUX_SOCKETS) or os.uname().sysname == "Linux" else "/tmp"


def servers(settings: Settings) -> list[Server]:
    names, addresses, ports = (settings[key].split(",") if key in settings else [] for key in ("host", "hostaddr", "port"))
    count = len(addresses) or len(names) or 1
    if names and len(names) != count:
        raise OperationalError(f"could not match {len(names)} host names to {count} hostaddr values\n")
    if len(ports) not in (0, 1, count):
        raise OperationalError(f"could not match {len(ports)} port numbers to {count} hosts\n")
    found = []
    for name, address, port in zip(names or [""] * count, addresses or [""] * count, (ports or [""]) * count, strict=False):
        if not 0 < (number := integer("port", port or "5432")) < 65536:
            raise OperationalError(f'invalid port number: "{port}"\n')
        found.append(Server(name or ("" if address else _default_folder()), address, number))
    return found


def password_file(settings: Settings) -> str:
    return settings.get("passfile") or in_home(".pgpass")


def password(settings: Settings, server: Server) -> str:
    """Returns the one that was given, or the first in the password file that fits, or none."""
    if "password" in settings:
        return settings["password"]
    path = password_file(settings)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    if os.stat(path).st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        host.warnings.append(f'password file "{path}" has group or world access; permissions should be u=rw (0600) or less')
        return ""
    name = "localhost" if server.socket_path and server.name == _default_folder() else server.name or server.address
    wanted = (name, str(server.port), settings["dbname"], settings["user"])
    for line in _lines(path):
        fields = re.findall(r"((?:\\.|[^:])*):", line + ":")
        plain = [re.sub(r"\\(.)", r"\1", field) for field in fields]
        if len(fields) > 4 and not line.startswith("#") and all(fields[at] == "*" or plain[at] == text for at, text in enumerate(wanted)):
            return plain[4]
    return ""
