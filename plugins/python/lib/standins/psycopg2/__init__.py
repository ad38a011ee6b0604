"""psycopg2's interface, over PostgreSQL's wire protocol. It is written from the manuals of both, and tested beside the real driver."""

from typing import Any

from wasible.system import absent

from . import errorcodes, errors, extensions, extras, sql
from ._exceptions import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,
)
from ._quoting import Binary

__all__ = [
    "Binary", "DataError", "DatabaseError", "Error", "IntegrityError", "InterfaceError", "InternalError", "NotSupportedError", "OperationalError",
    "ProgrammingError", "Warning", "connect", "errorcodes", "errors", "extensions", "extras", "sql",
]  # fmt: skip
__version__, __libpq_version__ = "2.9.5 (stand-in of wasible's)", 150000
apilevel, threadsafety, paramstyle = "2.0", 0, "pyformat"
__getattr__ = absent.members(__name__)


def connect(dsn: str | None = None, connection_factory: Any = None, cursor_factory: Any = None, **settings: Any) -> extensions.connection:
    made: extensions.connection = (connection_factory or extensions.connection)(extensions.make_dsn(dsn, **settings))
    if cursor_factory is not None:
        made.cursor_factory = cursor_factory
    return made
