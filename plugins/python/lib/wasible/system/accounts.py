"""Users and groups, as rows of passwd and group."""

import os

from wasible import host
from wasible.system import machine
from wasible.wire import as_bytes

Row = list[str]
_FIELDS = {"passwd": ("owner", 7), "group": ("group", 4)}


def _parse(table: str, data: bytes) -> list[Row]:
    rows = [line.split(":") for line in os.fsdecode(data).splitlines()]
    return [row for row in rows if len(row) == _FIELDS[table][1] and row[2].isdigit()]


def _local(table: str) -> list[Row]:
    if host.on_controller:
        return _seen(table)
    machine.start_commands()
    if table not in machine.known:  # whoever wants one soon wants the other
        for each, result in zip(_FIELDS, machine.send(*({"op": "read", "path": f"/etc/{each}"} for each in _FIELDS)), strict=True):
            machine.known[each] = _parse(each, as_bytes(result.get("data")))
    rows: list[Row] = machine.known[table]
    return rows


def _seen(table: str) -> list[Row]:
    """No default grant has the controller's tables, so it knows only the operator and the owners of files that it has looked at."""
    names = machine.fixed.get(_FIELDS[table][0], {})
    if table == "group":
        return [[name, "x", str(number), ""] for number, name in names.items()]
    who = machine.identity()
    own = [who["user"], "x", str(who["uid"]), str(who["gid"]), "", who["home"], ""]
    return [own, *([name, "x", str(number), "-1", "", "", ""] for number, name in names.items() if number != who["uid"])]


def _from_services(table: str, *key: str) -> list[Row] | None:
    """Asks NSS. It gives None where that cannot be done."""
    if host.on_controller:
        return None
    kept = dict(machine.known)
    result = machine.send({"op": "exec", "argv": ["getent", table, *key], "query": True})[0]
    machine.known.update(kept)
    return None if "error" in result else _parse(table, as_bytes(result.get("stdout")))


def everyone(table: str) -> list[Row]:
    if host.on_controller:
        with open(f"/etc/{table}", "rb") as file:
            return _parse(table, file.read())
    return _from_services(table) or _local(table)


def find(table: str, key: str | int) -> Row | None:
    column = 2 if isinstance(key, int) else 0
    found = next((row for row in _local(table) if row[column] == str(key)), None)
    if found is None and str(key)[:1] not in ("", "-"):
        found = next((row for row in _from_services(table, str(key)) or () if row[column] == str(key)), None)
    if found:
        machine.fixed.setdefault(_FIELDS[table][0], {})[int(found[2])] = found[0]
    return found
