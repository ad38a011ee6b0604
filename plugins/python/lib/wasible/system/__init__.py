"""Makes os, open, subprocess and socket those of the target, or of the controller, through the gate."""

from typing import Any

from wasible.system import (
    changes,
    clock,
    content,
    descriptors,
    environment,
    errors,
    machine,
    mends,
    module_utils,
    offline,
    opening,
    pools,
    process,
    scratch,
    status,
)
from wasible.system.machine import on_target

__all__ = ["begin", "end", "install", "module_utils", "on_target", "real_path"]


def install() -> None:
    """Replaces the system's functions, once, for the first image. It may ask the host nothing."""
    for part in (errors, descriptors, environment, status, opening, changes, process, clock, mends, offline, pools):
        part.install()


def begin() -> None:
    """Forgets all that was learnt of the machine. It comes before each request."""
    for state in (machine.known, machine.fixed, machine.unstarted, machine.at_end, scratch.moved):
        state.clear()
    offline.look_again()


def end() -> None:
    """Writes out what the plugin has left open, as the end of a process would."""
    while machine.at_end:
        machine.at_end.pop(0)()
    if opening.writers or content.opened or opening.lost:
        opening.flush_all()
        content.expect_changes()


def real_path(path: Any) -> str:
    """Returns a path by which the host can reach a file, which may so far have been a temporary one in memory."""
    real = scratch.make_real(scratch.locate(path))
    content.sync(real)
    return real
