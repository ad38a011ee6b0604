"""Runs queries, and hands out their rows."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self

from wasible.system import process

from . import _quoting, _values, sql
from ._exceptions import Error, InterfaceError, ProgrammingError
from ._wire import Answer, Column

if TYPE_CHECKING:
    from . import _connection


class cursor:
    name, arraysize, lastrowid = None, 1, 0
    copy_from = copy_to = copy_expert = process.lacking("PostgreSQL's COPY through the client")
    callproc, scroll, nextset = (process.lacking(f"psycopg2's cursor.{name}") for name in ("callproc", "scroll", "nextset"))

    def __init__(self, connection: "_connection.connection") -> None:
        self.connection = connection
        self.query: bytes | None = None
        self.rowcount, self.rownumber = -1, 0
        self._answer, self._is_closed = Answer(), False

    @property
    def closed(self) -> bool:
        return self._is_closed or bool(self.connection.closed)

    @property
    def description(self) -> tuple[Column, ...] | None:
        return self._answer.columns

    @property
    def statusmessage(self) -> str | None:
        return self._answer.status

    def close(self) -> None:
        self._is_closed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _need_open(self) -> None:
        if self.closed:
            raise InterfaceError("cursor already closed")

    def mogrify(self, query: Any, vars: Any = None) -> bytes:
        dialect = self.connection.dialect
        if isinstance(query, sql.Composable):
            query = query.as_string(self)
        if not query:
            raise ProgrammingError("can't execute an empty query")
        if not isinstance(query, str | bytes):
            raise TypeError(f"argument 1 must be a string or unicode object: got {type(query).__name__} instead")
        text, errors = (query, "strict") if isinstance(query, str) else (query.decode(dialect.codec, "surrogateescape"), "surrogateescape")
        return (text if vars is None else _quoting.filled(text, vars, dialect)).encode(dialect.codec, errors)

    def execute(self, query: Any, vars: Any = None) -> None:
        self._need_open()
        self.query = self.mogrify(query, vars)
        self._answer, self.rowcount, self.rownumber = Answer(), -1, 0
        try:
            answer = self.connection.run(self.query)
        except Error as error:
            error.cursor = self
            raise
        if answer.copied:
            raise ProgrammingError(f"can't execute COPY {answer.copied}: use the copy_{answer.copied.lower()}() method instead")
        if answer.status is None:
            raise ProgrammingError("can't execute an empty query")
        count = answer.status.rpartition(" ")[2]
        self._answer, self.rowcount = answer, len(answer.rows) if answer.columns is not None else int(count) if count.isdigit() else -1

    def executemany(self, query: Any, vars_list: Iterable[Any]) -> None:
        counts = []
        for values in vars_list:
            self.execute(query, values)
            counts.append(self.rowcount)
        self._answer.columns, self.rowcount = None, -1 if -1 in counts else sum(counts)

    def _make_row(self, names: list[str], values: list[Any]) -> Any:
        return tuple(values)

    def fetchmany(self, size: int | None = None) -> list[Any]:
        self._need_open()
        if (columns := self._answer.columns) is None:
            raise ProgrammingError("no results to fetch")
        size = self.arraysize if size is None else size
        rows = self._answer.rows[self.rownumber : None if size < 0 else self.rownumber + size]
        self.rownumber += len(rows)
        names, codec = [column.name for column in columns], self.connection.dialect.codec
        return [self._make_row(names, [_values.value_of(cell, c.type_code, codec) for cell, c in zip(row, columns, strict=True)]) for row in rows]

    def fetchone(self) -> Any:
        return next(iter(self.fetchmany(1)), None)

    def fetchall(self) -> list[Any]:
        return self.fetchmany(-1)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if (row := self.fetchone()) is None:
            raise StopIteration
        return row
