"""The machine's groups."""

import operator
from typing import NamedTuple

from wasible.system import accounts


class struct_group(NamedTuple):
    gr_name: str
    gr_passwd: str
    gr_gid: int
    gr_mem: list[str]


def _entry(row: accounts.Row) -> struct_group:
    return struct_group(row[0], row[1], int(row[2]), row[3].split(",") if row[3] else [])


def getgrnam(name: str) -> struct_group:
    if not isinstance(name, str):
        raise TypeError(f"getgrnam() argument 'name' must be str, not {type(name).__name__}")
    if row := accounts.find("group", name):
        return _entry(row)
    raise KeyError(f"getgrnam(): name not found: {name!r}")


def getgrgid(id: int) -> struct_group:
    if row := accounts.find("group", operator.index(id)):
        return _entry(row)
    raise KeyError(f"getgrgid(): gid not found: {id}")


def getgrall() -> list[struct_group]:
    return [_entry(row) for row in accounts.everyone("group")]
