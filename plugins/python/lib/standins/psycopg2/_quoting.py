"""Writes Python's values into a query, as SQL."""

import datetime
import decimal
import json
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from ._exceptions import ProgrammingError


class Dialect(NamedTuple):
    codec: str
    has_escapes: bool  # a backslash in a plain string is an escape, since standard_conforming_strings is off


class Adapter:
    """A value that is written in a way of its own."""

    def __init__(self, adapted: Any) -> None:
        self.adapted = adapted

    def literal(self, dialect: Dialect) -> str:
        return literal(self.adapted, dialect)


class AsIs(Adapter):
    def literal(self, dialect: Dialect) -> str:
        return "NULL" if self.adapted is None else str(self.adapted)


class Binary(Adapter):
    def literal(self, dialect: Dialect) -> str:
        return literal(None if self.adapted is None else memoryview(self.adapted), dialect)


class Json(Adapter):
    def __init__(self, adapted: Any, dumps: Callable[[Any], str] | None = None) -> None:
        self.adapted, self._dumps = adapted, dumps or json.dumps

    def dumps(self, value: Any) -> str:
        return self._dumps(value)

    def literal(self, dialect: Dialect) -> str:
        return literal(self.dumps(self.adapted), dialect)


def as_received(text: str, dialect: Dialect) -> str:
    """Returns what the server will read, since some codecs turn another character into a quote or a backslash."""
    return text.encode(dialect.codec).decode(dialect.codec)


def _string(text: str, dialect: Dialect) -> str:
    if "\0" in (text := as_received(text, dialect)):
        raise ValueError("A string literal cannot contain NUL (0x00) characters.")
    text = text.replace("'", "''")
    return "E'" + text.replace("\\", "\\\\") + "'" if dialect.has_escapes else f"'{text}'"


def _number(text: str) -> str:
    """The space keeps a minus before the placeholder from starting a comment."""
    return " " + text if text.startswith("-") else text


def _array(items: list[Any], dialect: Dialect) -> str:
    if not items:
        return "'{}'"
    parts = ["ARRAY[]" if isinstance(item, list) and not item else literal(item, dialect) for item in items]
    if all(item is None or isinstance(item, list) and part.startswith("'") for item, part in zip(items, parts, strict=True)):
        return "'{" + ",".join(part.strip("'") for part in parts) + "}'"  # ARRAY[NULL] would be taken for text
    return f"ARRAY[{','.join(parts)}]"


def literal(value: object, dialect: Dialect) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return "true" if value else "false"
        case str():
            return _string(value, dialect)
        case int():
            return _number(int.__repr__(value))
        case float():
            return _number(float.__repr__(value)) if math.isfinite(value) else f"'{json.dumps(value)}'::float"
        case decimal.Decimal():
            return _number(str(value)) if value.is_finite() else "'NaN'::numeric"
        case bytes() | bytearray() | memoryview():
            return _string("\\x" + value.hex(), dialect) + "::bytea"
        case datetime.datetime():
            return f"'{value.isoformat()}'::timestamp{'tz' if value.tzinfo else ''}"
        case datetime.date():
            return f"'{value.isoformat()}'::date"
        case datetime.time():
            return f"'{value.isoformat()}'::time{'tz' if value.tzinfo else ''}"
        case datetime.timedelta():
            return f"'{value.days} days {value.seconds}.{value.microseconds:06} seconds'::interval"
        case list():
            return _array(value, dialect)
        case tuple():
            return f"({', '.join(literal(item, dialect) for item in value)})"
        case Adapter():
            return value.literal(dialect)
    raise ProgrammingError(f"can't adapt type '{type(value).__name__}'")


_PLACEHOLDER = re.compile(r"%(?:\(([^)]*)\))?(.?)", re.DOTALL)


def _by_position(values: Any, index: int) -> object:
    if isinstance(values, dict):
        raise TypeError("dict is not a sequence")
    return values[index]


def filled(query: str, values: Any, dialect: Dialect) -> str:
    """Puts the values in place of %s or %(name)s."""
    places = [place for place in _PLACEHOLDER.finditer(query) if place[0] != "%%"]
    literals: list[str] = []
    for place in places:
        if place[0] == "%(":
            raise ProgrammingError("incomplete placeholder: '%(' without ')'")
        if (place[1] is None) != (places[0][1] is None):
            raise ProgrammingError("argument formats can't be mixed")
        literals.append(literal(_by_position(values, len(literals)) if place[1] is None else values[place[1]], dialect))
    for place in places:
        if not place[2]:
            raise ValueError("incomplete format")
        if place[2] != "s":
            raise ValueError(f"unsupported format character '{place[2]}' ({ord(place[2]):#x}) at index {place.start(2)}")
    if places and places[0][1] is None and len(values) > len(places):
        raise TypeError("not all arguments converted during string formatting")
    each = iter(literals)
    return _PLACEHOLDER.sub(lambda place: "%" if place[0] == "%%" else next(each), query)
