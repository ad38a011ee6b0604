"""A connection and its transactions."""

import re
from types import SimpleNamespace
from typing import Any, Self

from wasible import host
from wasible.system import process

from . import _cursor, _dial, _dsn, _settings, _wire
from ._exceptions import InterfaceError, ProgrammingError
from ._quoting import Dialect

STATUS_READY, STATUS_BEGIN = 1, 2
_LEVELS = {1: "READ COMMITTED", 2: "REPEATABLE READ", 3: "SERIALIZABLE", 4: "READ UNCOMMITTED"}
_DEFAULTS = {"isolation_level": "isolation", "readonly": "read_only", "deferrable": "deferrable"}
_TRANSACTION_STATUS = {b"I": 0, b"T": 2, b"E": 3}


def _level(given: object) -> int | None:
    for number, name in _LEVELS.items():
        if given == number or str(given).upper() == name:
            return number
    if given is None or str(given).lower() == "default":
        return None
    raise ValueError(f"bad value for isolation_level: '{given}'" if isinstance(given, str) else "isolation_level must be between 1 and 4")


def _switch(given: object) -> bool | None:
    if isinstance(given, str) and given.lower() != "default":
        raise ValueError(f"the only string accepted is 'default'; got {given}")
    return None if given is None or isinstance(given, str) else bool(given)


class connection:
    protocol_version, async_ = 3, 0
    notifies = property(process.lacking("Receiving PostgreSQL's notifications"))
    cancel, lobject, poll, reset, tpc_begin, xid = (
        process.lacking(f"psycopg2's connection.{name}") for name in ("cancel", "lobject", "poll", "reset", "tpc_begin", "xid")
    )

    def __init__(self, dsn: str) -> None:
        given = _dsn.parse_dsn(dsn)
        self._settings = _settings.completed(given)
        self._session, self._server = _dial.dial(self._settings)
        self.dsn = _dsn.make_dsn(**given | ({"password": "xxx"} if "password" in given else {}))
        self.cursor_factory: Any = None
        self.status, self.notices = STATUS_READY, self._session.notices
        self._is_closed = self._is_entered = False
        self._modes: dict[str, Any] = {"autocommit": False, "isolation_level": None, "readonly": None, "deferrable": None}
        if "replication" not in self._settings and not self._session.parameters.get("DateStyle", "").startswith("ISO"):
            self._session.query(b"SET DATESTYLE TO 'ISO'")

    @property
    def closed(self) -> int:
        return 1 if self._is_closed else 2 if self._session.is_broken else 0

    @property
    def encoding(self) -> str:
        return self._session.encoding

    @property
    def dialect(self) -> Dialect:
        return Dialect(self._session.codec, self._session.parameters.get("standard_conforming_strings") != "on")

    @property
    def server_version(self) -> int:
        numbers = re.match(r"(\d+)(?:\.(\d+))?(?:\.(\d+))?", self._session.parameters.get("server_version", ""))
        major, minor, patch = map(int, numbers.groups("0")) if numbers else (0, 0, 0)
        return major * 10000 + (minor if major >= 10 else minor * 100 + patch)

    @property
    def info(self) -> SimpleNamespace:
        return SimpleNamespace(
            dbname=self._settings["dbname"], user=self._settings["user"], host=self._server.name, port=self._server.port,
            server_version=self.server_version, protocol_version=self.protocol_version, backend_pid=self.get_backend_pid(),
            transaction_status=self.get_transaction_status(), parameter_status=self.get_parameter_status, dsn_parameters=self.get_dsn_parameters(),
        )  # fmt: skip

    def get_backend_pid(self) -> int:
        return self._session.process

    def get_transaction_status(self) -> int:
        return 4 if self.closed else _TRANSACTION_STATUS[self._session.transaction]

    def get_parameter_status(self, name: str) -> str | None:
        return self._session.parameters.get(name)

    def get_dsn_parameters(self) -> dict[str, str]:
        return {key: text for key, text in self._settings.items() if key != "password"} | {"port": str(self._server.port)}

    def _need_open(self) -> None:
        if self.closed:
            raise InterfaceError("connection already closed")

    def cursor(self, name: str | None = None, cursor_factory: Any = None, withhold: bool = False, scrollable: bool | None = None) -> _cursor.cursor:
        self._need_open()
        if name is not None or withhold or scrollable is not None:
            raise host.Unsupported("A named cursor of psycopg2's")
        made: _cursor.cursor = (cursor_factory or self.cursor_factory or _cursor.cursor)(self)
        return made

    def run(self, statements: bytes) -> _wire.Answer:
        """Runs them in a transaction, unless autocommit is on."""
        if self.status == STATUS_READY and (self._is_entered or not self.autocommit):
            words = ["BEGIN", self.isolation_level and f"ISOLATION LEVEL {_LEVELS[self.isolation_level]}"]
            words += [{True: "READ ONLY", False: "READ WRITE"}.get(self.readonly), {True: "DEFERRABLE", False: "NOT DEFERRABLE"}.get(self.deferrable)]
            self._session.query(" ".join(filter(None, words)).encode())
            self.status = STATUS_BEGIN
        return self._session.query(statements)

    def _end(self, word: bytes) -> None:
        self._need_open()
        if self.status == STATUS_BEGIN:
            self.status = STATUS_READY
            self._session.query(word)

    def commit(self) -> None:
        self._end(b"COMMIT")

    def rollback(self) -> None:
        self._end(b"ROLLBACK")

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._session.close()

    def __enter__(self) -> Self:
        self._need_open()
        if self._is_entered:
            raise ProgrammingError("the connection cannot be re-entered recursively")
        self._is_entered = True
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        self._is_entered = False
        self._end(b"ROLLBACK" if failure else b"COMMIT")

    def _set_default(self, mode: str, value: Any) -> None:
        text = "DEFAULT" if value is None else f"'{_LEVELS[value]}'" if mode == "isolation_level" else str(value)
        self._session.query(f"SET default_transaction_{_DEFAULTS[mode]} TO {text}".encode())

    def _set(self, **given: object) -> None:
        self._need_open()
        if self.status != STATUS_READY:
            raise ProgrammingError("set_session cannot be used inside a transaction")
        modes = {
            name: bool(value) if name == "autocommit" else _level(value) if name == "isolation_level" else _switch(value)
            for name, value in given.items()
        }
        # With autocommit there is no BEGIN to carry the modes, so they are the session's defaults for that time.
        for mode in _DEFAULTS:
            if modes.get("autocommit", self.autocommit):
                if mode in modes:
                    self._set_default(mode, modes[mode])
            elif self.autocommit and self._modes[mode] is not None:
                self._set_default(mode, None)
        self._modes |= modes

    autocommit = property(lambda self: self._modes["autocommit"], lambda self, given: self._set(autocommit=given))
    isolation_level = property(lambda self: self._modes["isolation_level"], lambda self, given: self._set(isolation_level=given))
    readonly = property(lambda self: self._modes["readonly"], lambda self, given: self._set(readonly=given))
    deferrable = property(lambda self: self._modes["deferrable"], lambda self, given: self._set(deferrable=given))

    def set_session(self, isolation_level: object = None, readonly: object = None, deferrable: object = None, autocommit: object = None) -> None:
        modes = {"isolation_level": isolation_level, "readonly": readonly, "deferrable": deferrable, "autocommit": autocommit}
        self._set(**{name: given for name, given in modes.items() if given is not None})

    def set_isolation_level(self, level: int | None) -> None:
        self.rollback()
        self._set(autocommit=level == 0, **{} if level == 0 else {"isolation_level": level})

    def set_client_encoding(self, encoding: str) -> None:
        self._need_open()
        if (name := _wire.plain_name(encoding)) != self.encoding:
            self.rollback()
            self._session.query(f"SET client_encoding = '{name}'".encode())
