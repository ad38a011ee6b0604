"""flock. A small process on the target holds the lock, until it is let go or the task's private folder has gone.

On the controller that would take a shell. There a file beside the locked one stands for the lock, which keeps out other plugins but no other program.
"""

import errno
import time

from wasible import host
from wasible.system import clock, errors, machine, scratch
from wasible.system.descriptors import File

_BUSY = 75
_HOLD = f"""
exec 9<"$1" && command -v flock >/dev/null && : >"$2" || exit 1
flock $3 9 || exit {_BUSY}
(while [ -e "$2" ]; do sleep 0.05; done; exec 9<&-; rm -f "$2.held") </dev/null >/dev/null 2>&1 &
: >"$2.held"
"""
_RELEASE = 'rm -f "$1"; for n in $(seq 100); do [ -e "$1.held" ] || break; sleep 0.02; done'
_LONGEST = 120  # seconds, after which a mark may be that of a run that was killed


def _take_on_controller(file: File, waits: bool) -> None:
    """A shared lock too keeps out all others."""
    mark = f"{file.content.path}.held"
    while True:
        try:
            machine.do("write", mark, path=mark, mode=0o600, if_digest="absent")
            break
        except FileExistsError:
            info = machine.do("stat", mark, path=mark).get("info", {})
        if "mtime" in info and time.time() - info["mtime"] > _LONGEST:
            raise host.Unsupported(f"Telling whether {file.content.path} is still locked", f"If no other run holds it, remove {mark}")
        if not waits:
            raise errors.error(errno.EAGAIN)
        time.sleep(0.05)

    def unlock() -> None:
        file.unlock = lambda: None
        try:
            file.content.sync()
        finally:
            machine.do("remove", mark, path=mark)

    file.unlock, file.content.is_stale = unlock, True
    machine.at_end.append(lambda: file.unlock())


def take(file: File, is_shared: bool, waits: bool) -> None:
    if not file.content.is_real:  # nobody else can see it
        return
    if host.on_controller:
        return _take_on_controller(file, waits)
    file.content.sync()
    token = f"{scratch.private_folder()}/lock-{id(file)}"
    flags = ("-s" if is_shared else "-x") + ("" if waits else " -n")
    status = machine.checked(clock.wait({"op": "exec", "argv": ["sh", "-c", _HOLD, "sh", file.content.path, token, flags]}, None)).get("rc")
    if status == _BUSY:
        raise errors.error(errno.EAGAIN)
    if status:
        raise host.Unsupported(f"Locking {file.content.path} without the program flock, or without leave to read it,")

    def unlock() -> None:
        file.unlock = lambda: None
        file.content.sync()
        machine.tool("sh", "-c", _RELEASE, "sh", token)

    file.unlock, file.content.is_locked, file.content.is_stale = unlock, True, True
