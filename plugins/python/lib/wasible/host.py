"""Operations through the gate, and what the host has said of the request in hand."""

import enum
from typing import Any

import _boot
import _wasible

from wasible import wire

Op = dict[str, Any]
Result = dict[str, Any]


class Phase(enum.Enum):
    RUNNING = enum.auto()
    DESCRIBING = enum.auto()  # there is no host, so every operation finds nothing
    PRELOADING = enum.auto()  # an import that asks for anything is given up


class NeedsHost(BaseException):
    """Ends an import that cannot go into an image."""


class HostError(Exception):
    """An operation's failure, with the protocol's code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message


class Unsupported(RuntimeError):
    """Something that the sandbox lacks. It is no OSError, which plugins expect and pass over."""

    def __init__(self, what: str, way_round: str = "A module can run outside the sandbox: wasible plugin allow NAME") -> None:
        super().__init__(f"{what} is not possible in the sandbox. {way_round}")


phase = Phase.PRELOADING
touches = 0  # how often something was asked for that differs between tasks
request: dict[str, Any] = {}
on_controller = True  # whose files, programs and sockets the plugin has
warnings: list[str] = []  # for the response


def is_plugins(file: str) -> bool:
    """Tells the code of a project, role or collection from that of libraries, ansible-core and Python, by its name in a traceback."""
    return not file.startswith(("/wasible-python/", "<"))


def touch() -> bool:
    """Notes that the code depends on its surroundings, and reports whether there are any."""
    global touches
    touches += 1
    if phase is Phase.PRELOADING:
        raise NeedsHost
    return phase is Phase.RUNNING


def batch(*ops: Op) -> list[Result]:
    """Sends operations in one round trip. Each result may have an error."""
    if not touch():
        return [{"error": {"code": "not_found", "message": "there is no host while a plugin is described"}} for _ in ops]
    results: list[Result] = wire.loads(_wasible.call(wire.dumps({"ops": list(ops)})))["results"]
    return results


def checked(result: Result) -> Result:
    if "error" in result:
        raise HostError(result["error"]["code"], result["error"]["message"])
    return result


def call(op: str, /, **fields: object) -> Result:
    """Sends one operation, and raises HostError if it fails."""
    return checked(batch({"op": op, **fields})[0])


def load_yaml(text: str) -> Any:
    """Parses YAML as Ansible would. It raises ValueError."""
    answer = _boot.ask("yaml", text)
    if answer[:1] == b"-":
        raise ValueError(answer[1:].decode())
    return wire.loads(answer[1:])
