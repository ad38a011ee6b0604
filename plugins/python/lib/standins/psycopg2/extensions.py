"""What psycopg2 adds to Python's database API."""

from wasible.system import absent

from ._connection import STATUS_BEGIN, STATUS_READY, connection
from ._cursor import cursor
from ._dsn import make_dsn, parse_dsn
from ._exceptions import Diagnostics, QueryCanceledError, TransactionRollbackError
from ._quoting import AsIs, Binary
from ._wire import Column, encodings
from .sql import quote_ident

__all__ = [
    "STATUS_BEGIN", "STATUS_READY", "AsIs", "Binary", "Column", "Diagnostics", "QueryCanceledError", "TransactionRollbackError", "connection",
    "cursor", "encodings", "make_dsn", "parse_dsn", "quote_ident",
]  # fmt: skip
__getattr__ = absent.members(__name__)

ISOLATION_LEVEL_AUTOCOMMIT, ISOLATION_LEVEL_READ_COMMITTED, ISOLATION_LEVEL_REPEATABLE_READ, ISOLATION_LEVEL_SERIALIZABLE = range(4)
ISOLATION_LEVEL_READ_UNCOMMITTED, ISOLATION_LEVEL_DEFAULT, STATUS_IN_TRANSACTION = 4, None, STATUS_BEGIN
TRANSACTION_STATUS_IDLE, TRANSACTION_STATUS_ACTIVE, TRANSACTION_STATUS_INTRANS, TRANSACTION_STATUS_INERROR, TRANSACTION_STATUS_UNKNOWN = range(5)
