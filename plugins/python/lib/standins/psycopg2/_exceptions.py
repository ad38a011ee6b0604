"""The exceptions of Python's database API."""

_FIELDS = {
    "severity": "S", "severity_nonlocalized": "V", "sqlstate": "C", "message_primary": "M", "message_detail": "D", "message_hint": "H",
    "statement_position": "P", "internal_position": "p", "internal_query": "q", "context": "W", "schema_name": "s", "table_name": "t",
    "column_name": "c", "datatype_name": "d", "constraint_name": "n", "source_file": "F", "source_line": "L", "source_function": "R",
}  # fmt: skip


class Diagnostics:
    """The fields of a server's report, by name."""

    def __init__(self, fields: dict[str, str]) -> None:
        vars(self).update({name: fields.get(letter) for name, letter in _FIELDS.items()})


class Warning(Exception):
    __module__ = "psycopg2"


class Error(Exception):
    __module__ = "psycopg2"
    pgerror: str | None = None
    pgcode: str | None = None
    cursor: object = None
    diag = Diagnostics({})


def _derived(name: str, base: type[Error], module: str = "psycopg2") -> type[Error]:
    return type(name, (base,), {"__module__": module})


InterfaceError = _derived("InterfaceError", Error)
DatabaseError = _derived("DatabaseError", Error)
DataError = _derived("DataError", DatabaseError)
IntegrityError = _derived("IntegrityError", DatabaseError)
InternalError = _derived("InternalError", DatabaseError)
NotSupportedError = _derived("NotSupportedError", DatabaseError)
OperationalError = _derived("OperationalError", DatabaseError)
ProgrammingError = _derived("ProgrammingError", DatabaseError)
QueryCanceledError = _derived("QueryCanceledError", OperationalError, "psycopg2.extensions")
TransactionRollbackError = _derived("TransactionRollbackError", OperationalError, "psycopg2.extensions")
