"""Waiting, alarms and local time."""

import _signal  # type: ignore[import-not-found]
import io
import math
import os
import sys
import time
from collections.abc import Callable

import _boot
import _wasible

from wasible import host
from wasible.host import Op, Result
from wasible.system import content, machine

Zone = Callable[[int], tuple[int, bool, str]]


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    """An alarm ends a wait for the machine. It cannot interrupt the plugin's own code, which has a limit anyway."""
    if which != 0:
        raise host.Unsupported("A timer of processor time")
    host.touch()
    due, old_interval = machine.fixed.pop("alarm", (None, 0.0))
    if seconds:
        machine.fixed["alarm"] = time.monotonic() + seconds, interval
    return 0.0 if due is None else max(due - time.monotonic(), 1e-6), old_interval


def _ring() -> None:
    interval = machine.fixed["alarm"][1]
    setitimer(0, interval, interval)
    handler = _signal.getsignal(_signal.SIGALRM)
    if callable(handler):
        handler(_signal.SIGALRM, sys._getframe())
    elif handler != _signal.SIG_IGN:
        raise machine.Stopped("Alarm clock")


def _left() -> float:
    return max(float(machine.fixed["alarm"][0]) - time.monotonic(), 1e-3) if "alarm" in machine.fixed else math.inf


def wait(op: Op, timeout: float | None, *before: Op) -> Result:
    """Sends an operation that may take long. The result is the first that failed, or else its own."""
    left, patience = _left(), math.inf if timeout is None else max(timeout, 1e-3)
    limit = min(left, patience)
    results = machine.send(*before, op if limit == math.inf else {**op, "timeout": limit})
    result = next((result for result in results if "error" in result), results[-1])
    if left < patience and result.get("error", {}).get("code") == "timeout":
        _ring()
        if op["op"] == "stream_receive":
            return wait(op, None if timeout is None else timeout - left)
        raise host.Unsupported("Going on with a command or connection after an alarm")
    return result


def sleep(seconds: float, /) -> None:
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    machine.start_commands()
    content.sync()
    while seconds > 0 and host.touch():
        left = _left()
        host.call("sleep", timeout=min(seconds, left))
        machine.known.clear()
        content.expect_changes()
        if left <= seconds:
            _ring()
        seconds -= left


def _of_controller(moment: int) -> tuple[int, bool, str]:
    offset, is_summer, name = _boot.ask("zone", str(moment)).decode().split(" ", 2)
    return int(offset), is_summer == "true", name


def _zone_files(name: str | None) -> list[bytes]:
    """Returns the zone's file if there is one, and then one that has only its name as a rule."""
    path = "/etc/localtime" if name is None else os.path.join("/usr/share/zoneinfo", name)
    header = b"TZif2" + bytes(31) + (1).to_bytes(4) + (4).to_bytes(4) + bytes(6) + b"UTC\0"
    rule = [header * 2 + b"\n%s\n" % os.fsencode(name or "UTC0")]
    try:
        with open(path, "rb") as file:
            return [file.read(), *rule]
    except OSError:
        return rule


def _of_target() -> Zone:
    import datetime
    from zoneinfo import ZoneInfo

    name = os.environ.get("TZ")
    zone: datetime.tzinfo = datetime.UTC
    for data in _zone_files(name and name.removeprefix(":")):
        try:
            zone = ZoneInfo.from_file(io.BytesIO(data))
            break
        except ValueError:
            continue

    def at(moment: int) -> tuple[int, bool, str]:
        local = datetime.datetime.fromtimestamp(moment, zone)
        return int((local.utcoffset() or datetime.timedelta()).total_seconds()), bool(local.dst()), local.tzname() or "UTC"

    return at


def _zone_at(moment: int) -> tuple[int, bool, str]:
    if not host.touch():
        return 0, False, "UTC"
    if "zone" not in machine.fixed:
        machine.fixed["zone"] = _of_controller if host.on_controller and not _has_own_zone() else _of_target()
    zone: Zone = machine.fixed["zone"]
    return zone(moment)


def _has_own_zone() -> bool:
    from wasible.system import environment

    return environment.changes.get("TZ") is not None


def _zone_constant(name: str) -> object:
    if name not in ("timezone", "altzone", "daylight", "tzname"):
        raise AttributeError(f"module 'time' has no attribute {name!r}")
    year = 31557600
    january = int(time.time()) // year * year
    winter, summer = sorted((_zone_at(january), _zone_at(january + year // 2)))
    return {"timezone": -winter[0], "altzone": -summer[0], "daylight": int(winter[0] != summer[0]), "tzname": (winter[2], summer[2])}[name]


def install() -> None:
    _wasible.set_zone(_zone_at)
    for name in ("timezone", "altzone", "daylight", "tzname"):
        delattr(time, name)
    vars(time).update(sleep=sleep, tzset=lambda: machine.fixed.pop("zone", None) and None, __getattr__=_zone_constant)
    vars(_signal).update(
        setitimer=setitimer, alarm=lambda seconds: math.ceil(setitimer(0, seconds)[0]), ITIMER_REAL=0, ITIMER_VIRTUAL=1, ITIMER_PROF=2
    )
