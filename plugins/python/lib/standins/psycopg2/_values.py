"""Reads PostgreSQL's text for a value as the Python type that psycopg2 gives. Any other type stays text."""

import datetime
import decimal
import json
import re
from collections.abc import Callable
from typing import Any

from wasible import host

from ._exceptions import NotSupportedError

Reader = Callable[[str], Any]

_DATE = re.compile(r"(\d+)-(\d+)-(\d+)(?: (\d[^ ]*))?( BC)?")
_INTERVAL = re.compile(r"(?:([-+]?\d+) years? ?)?(?:([-+]?\d+) mons? ?)?(?:([-+]?\d+) days? ?)?(?:([-+]?)(\d+):(\d+):(\d+)(?:\.(\d+))?)?")
_ARRAY_PART = re.compile(r'[{}]|"(?:\\.|[^"\\])*"|[^{},"]+', re.DOTALL)


def _bytes(text: str) -> object:
    if text.startswith("\\x"):
        data = bytes.fromhex(text[2:])
    else:
        data = re.sub(rb"\\(\\|[0-7]{3})", lambda escape: b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 8)]), text.encode())
    return memoryview(data).cast("c")


def _time(text: str) -> datetime.time:
    return datetime.time.fromisoformat("00" + text[2:] if text.startswith("24") else text)


def _timestamp(text: str, zone_of_infinity: datetime.timezone | None = None) -> datetime.datetime:
    if text.endswith("infinity"):
        return (datetime.datetime.min if text[0] == "-" else datetime.datetime.max).replace(tzinfo=zone_of_infinity)
    if not (parts := _DATE.fullmatch(text)):
        raise NotSupportedError("dates can be read only with DateStyle ISO")
    day = datetime.date(-int(parts[1]) if parts[5] else int(parts[1]), int(parts[2]), int(parts[3]))
    return datetime.datetime.combine(day, _time(parts[4] or "00:00"))


def _interval(text: str) -> datetime.timedelta:
    if not (parts := _INTERVAL.fullmatch(text)):
        raise NotSupportedError("intervals can be read only if they are finite, and with IntervalStyle postgres")
    years, months, days, hours, minutes, seconds = (int(parts[at] or 0) for at in (1, 2, 3, 5, 6, 7))
    clock = datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds, microseconds=int((parts[8] or "").ljust(6, "0")))
    return datetime.timedelta(years * 365 + months * 30 + days) + (-clock if parts[4] == "-" else clock)


def _range(text: str) -> None:
    raise host.Unsupported("Reading one of PostgreSQL's ranges", "Cast it to text in the query")


def _array_of(read: Reader) -> Reader:
    def read_array(text: str) -> Any:
        open_lists: list[list[Any]] = [[]]
        for part in _ARRAY_PART.findall(text, text.index("{")):  # bounds may come before it
            if part == "{":
                open_lists.append([])
            elif part == "}":
                closed = open_lists.pop()
                open_lists[-1].append(closed)
            else:
                open_lists[-1].append(None if part == "NULL" else read(re.sub(r"(?s)\\(.)", r"\1", part[1:-1]) if part[0] == '"' else part))
        return open_lists[0][0]

    return read_array


# Each reader has the numbers of its types, each with that of its array.
_TYPES: tuple[tuple[Reader, dict[int, int]], ...] = (
    (str, {18: 1002, 19: 1003, 25: 1009, 1042: 1014, 1043: 1015, 650: 651, 829: 1040, 869: 1041}),
    (int, {20: 1016, 21: 1005, 23: 1007, 26: 1028}),
    (float, {700: 1021, 701: 1022}),
    (decimal.Decimal, {1700: 1231}),
    (lambda text: text == "t", {16: 1000}),
    (_bytes, {17: 1001}),
    (json.loads, {114: 199, 3802: 3807}),
    (lambda text: _timestamp(text).date(), {1082: 1182}),
    (_time, {1083: 1183, 1266: 1270}),
    (_timestamp, {1114: 1115}),
    (lambda text: _timestamp(text, datetime.UTC), {1184: 1185}),
    (_interval, {1186: 1187}),
    (_range, {3904: 3905, 3906: 3907, 3908: 3909, 3910: 3911, 3912: 3913, 3926: 3927}),
)
_readers = {kind: read for read, kinds in _TYPES for kind in kinds} | {kind: _array_of(read) for read, kinds in _TYPES for kind in kinds.values()}


def value_of(cell: bytes | None, kind: int, codec: str) -> Any:
    return None if cell is None else _readers.get(kind, str)(cell.decode(codec))
