"""libpq's connection strings."""

import re
from urllib.parse import unquote

from ._exceptions import ProgrammingError

# Each setting, and the environment variable that gives its default.
VARIABLES = {
    "host": "PGHOST", "hostaddr": "PGHOSTADDR", "port": "PGPORT", "dbname": "PGDATABASE", "user": "PGUSER", "password": "PGPASSWORD",
    "passfile": "PGPASSFILE", "service": "PGSERVICE", "options": "PGOPTIONS", "application_name": "PGAPPNAME", "fallback_application_name": "",
    "connect_timeout": "PGCONNECT_TIMEOUT", "client_encoding": "PGCLIENTENCODING", "replication": "", "channel_binding": "PGCHANNELBINDING",
    "target_session_attrs": "PGTARGETSESSIONATTRS", "load_balance_hosts": "PGLOADBALANCEHOSTS", "require_auth": "PGREQUIREAUTH",
    "requirepeer": "PGREQUIREPEER", "keepalives": "", "keepalives_idle": "", "keepalives_interval": "", "keepalives_count": "",
    "tcp_user_timeout": "", "sslmode": "PGSSLMODE", "requiressl": "PGREQUIRESSL", "sslrootcert": "PGSSLROOTCERT", "sslcert": "PGSSLCERT",
    "sslkey": "PGSSLKEY", "sslpassword": "", "sslcertmode": "PGSSLCERTMODE", "sslcrl": "PGSSLCRL", "sslcrldir": "PGSSLCRLDIR",
    "sslsni": "PGSSLSNI", "sslcompression": "PGSSLCOMPRESSION", "sslnegotiation": "PGSSLNEGOTIATION",
    "ssl_min_protocol_version": "PGSSLMINPROTOCOLVERSION", "ssl_max_protocol_version": "PGSSLMAXPROTOCOLVERSION",
    "gssencmode": "PGGSSENCMODE", "krbsrvname": "PGKRBSRVNAME", "gsslib": "PGGSSLIB", "gssdelegation": "PGGSSDELEGATION",
}  # fmt: skip

_PAIR = re.compile(r"\s*([^\s=]+)\s*=\s*(?:'((?:\\.|[^\\'])*)'|(?!')((?:\\.|[^\s\\])*))\s*", re.DOTALL | re.ASCII)
_URI = re.compile(r"postgres(?:ql)?://(?:([^:@/]*)(?::([^@/]*))?@)?([^/?]*)(?:/([^?]*))?(?:\?(.*))?", re.DOTALL)


def _invalid(why: str) -> Exception:
    return ProgrammingError(f"invalid dsn: {why}\n")


def _from_uri(user: str, password: str, servers: str, dbname: str, query: str) -> dict[str, str]:
    pairs = [re.split(r":(?![^\[]*\])", server + ":", maxsplit=2)[:2] for server in servers.split(",")]
    found = {"user": user, "password": password, "dbname": dbname}
    found |= {"host": ",".join(name.strip("[]") for name, _ in pairs), "port": ",".join(port for _, port in pairs)}
    found = {key: text for key, text in found.items() if text}
    for parameter in filter(None, query.split("&")):
        key, equals, text = parameter.partition("=")
        if not equals:
            raise _invalid(f'missing key/value separator "=" in URI query parameter: "{key}"')
        found |= {"sslmode": "require"} if parameter == "ssl=true" else {unquote(key): text}
    return {key: unquote(text) for key, text in found.items()}


def _from_pairs(dsn: str) -> dict[str, str]:
    found, at = {}, 0
    while dsn[at:].strip():
        if not (pair := _PAIR.match(dsn, at)):
            raise _invalid('missing "=" or a closing quote in connection info string')
        found[pair[1]], at = re.sub(r"(?s)\\(.)", r"\1", pair[2] or pair[3] or ""), pair.end()
    return found


def parse_dsn(dsn: str) -> dict[str, str]:
    found = _from_uri(*uri.groups("")) if (uri := _URI.fullmatch(dsn)) else _from_pairs(dsn)
    for key, text in found.items():
        if key not in VARIABLES:
            raise _invalid(f'invalid connection option "{key}"')
        if "\0" in text:  # it would end the setting, and start another
            raise ValueError("embedded null character")
    return found


def _quoted(text: str) -> str:
    escaped = re.sub(r"[\\']", r"\\\g<0>", text)
    return f"'{escaped}'" if not text or re.search(r"\s", text) else escaped


def make_dsn(dsn: str | None = None, **settings: object) -> str:
    if "database" in settings:
        if "dbname" in settings:
            raise TypeError("you can't specify both 'database' and 'dbname' arguments")
        settings["dbname"] = settings.pop("database")
    merged = parse_dsn(dsn or "") | {key: str(value) for key, value in settings.items() if value is not None}
    made = " ".join(f"{key}={_quoted(text)}" for key, text in merged.items())
    parse_dsn(made)
    return made
