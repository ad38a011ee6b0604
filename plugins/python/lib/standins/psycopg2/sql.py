"""Queries that are put together from parts, each quoted as its kind needs."""

import itertools
import string
from collections.abc import Iterable, Iterator
from typing import Any

from . import _quoting


def _dialect(scope: Any) -> _quoting.Dialect:
    """Takes a connection or a cursor."""
    dialect: _quoting.Dialect = getattr(scope, "connection", scope).dialect
    return dialect


def quote_ident(name: str, scope: Any) -> str:
    return '"' + _quoting.as_received(name, _dialect(scope)).replace('"', '""') + '"'


class Composable:
    def __init__(self, wrapped: Any) -> None:
        self.wrapped = wrapped

    def as_string(self, context: Any) -> str:
        raise NotImplementedError

    def __add__(self, other: "Composable") -> "Composed":
        return Composed(part for side in (self, other) for part in (side if isinstance(side, Composed) else [side]))

    def __mul__(self, count: int) -> "Composed":
        return Composed([self] * count)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and bool(self.wrapped == other.wrapped)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.wrapped!r})"


class Composed(Composable):
    def __init__(self, seq: Iterable[Composable]) -> None:
        self.wrapped = self.seq = list(seq)
        for part in self.seq:
            if not isinstance(part, Composable):
                raise TypeError(f"Composed elements must be Composable, got {part!r} instead")

    def __iter__(self) -> Iterator[Composable]:
        return iter(self.seq)

    def as_string(self, context: Any) -> str:
        return "".join(part.as_string(context) for part in self)

    def join(self, joiner: "str | SQL") -> "Composed":
        return (SQL(joiner) if isinstance(joiner, str) else joiner).join(self)


class SQL(Composable):
    def __init__(self, string: str) -> None:
        if not isinstance(string, str):
            raise TypeError("SQL values must be strings")
        self.wrapped = self.string = string

    def as_string(self, context: Any) -> str:
        return self.string

    def format(self, *args: Composable, **named: Composable) -> Composed:
        parts: list[Composable] = []
        counter = itertools.count()
        for text, name, form, conversion in string.Formatter().parse(self.string):
            if form or conversion:
                raise ValueError("no format specification or conversion supported by SQL")
            parts += [SQL(text)] if text else []
            if name is not None:
                parts.append(args[int(name)] if name.isdigit() else named[name] if name else args[next(counter)])
        return Composed(parts)

    def join(self, seq: Iterable[Composable]) -> Composed:
        return Composed([piece for part in seq for piece in (self, part)][1:])


class Identifier(Composable):
    def __init__(self, *strings: str) -> None:
        if not strings or not all(isinstance(name, str) for name in strings):
            raise TypeError("SQL identifier parts must be strings")
        self.wrapped = self.strings = strings

    def as_string(self, context: Any) -> str:
        return ".".join(quote_ident(name, context) for name in self.strings)


class Literal(Composable):
    def as_string(self, context: Any) -> str:
        return _quoting.literal(self.wrapped, _dialect(context))


class Placeholder(Composable):
    def __init__(self, name: str | None = None) -> None:
        if name is not None and ")" in name:
            raise ValueError(f"invalid name: {name!r}")
        self.wrapped = self.name = name

    def as_string(self, context: Any) -> str:
        return "%s" if self.name is None else f"%({self.name})s"


NULL, DEFAULT = SQL("NULL"), SQL("DEFAULT")
