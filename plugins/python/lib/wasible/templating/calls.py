"""Ansible's filters and tests and the project's, which the host runs."""

from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleFilterError, AnsibleUndefinedVariable

from wasible import host, wire


def exists(kind: str, name: str) -> bool:
    result = host.batch({"op": kind, "name": name})[0]
    if result.get("error", {}).get("code") == "not_found":
        return False
    host.checked(result)
    return True


def value_of(result: host.Result, failure: type[Exception]) -> Any:
    """A refusal stays a HostError, which a plugin does not take for bad input."""
    match result.get("error"):
        case {"code": "undefined", "message": message}:
            raise AnsibleUndefinedVariable(message)
        case {"code": code, "message": message} if code != "refused":
            raise failure(message)
    return wire.as_data(host.checked(result).get("value"))


def function(kind: str, name: str) -> Callable[..., Any]:
    def call(*args: Any, **options: Any) -> Any:
        return value_of(host.batch({"op": kind, "name": name, "args": list(args), "options": options})[0], AnsibleFilterError)

    call.__name__ = name.rpartition(".")[2]
    return call
