"""The machine's users."""

import operator
from typing import NamedTuple

from wasible.system import accounts


class struct_passwd(NamedTuple):
    pw_name: str
    pw_passwd: str
    pw_uid: int
    pw_gid: int
    pw_gecos: str
    pw_dir: str
    pw_shell: str


def _entry(row: accounts.Row) -> struct_passwd:
    return struct_passwd(row[0], row[1], int(row[2]), int(row[3] or 0), row[4], row[5], row[6])


def getpwnam(name: str, /) -> struct_passwd:
    if not isinstance(name, str):
        raise TypeError(f"getpwnam() argument must be str, not {type(name).__name__}")
    if row := accounts.find("passwd", name):
        return _entry(row)
    raise KeyError(f"getpwnam(): name not found: {name!r}")


def getpwuid(uid: int, /) -> struct_passwd:
    if row := accounts.find("passwd", operator.index(uid)):
        return _entry(row)
    raise KeyError(f"getpwuid(): uid not found: {uid}")


def getpwall() -> list[struct_passwd]:
    return [_entry(row) for row in accounts.everyone("passwd")]
