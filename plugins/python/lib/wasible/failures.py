"""Words an exception for the operator."""

import traceback

import _boot

from wasible import host


def _is_a(error: BaseException, *names: str) -> bool:
    """Asks without importing the classes."""
    return any(kind.__name__ in names for kind in type(error).__mro__)


def place(error: BaseException) -> str:
    """Returns the last line of the plugin's own code that an exception has passed through, or ""."""
    if isinstance(error, SyntaxError) and error.filename in _boot.by_file:
        return f"{error.filename}:{error.lineno}"
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    own = [f"{file}:{line}" for file, line in lines if host.is_plugins(file)]
    return own[-1] if own else ""


def why_missing(name: str) -> str:
    """Says how to get a module that was not found."""
    package = name.partition(".")[0]
    if name.startswith("ansible.module_utils"):
        general = "it comes with ansible-core or a role. If ansible-core is not installed: wasible plugin add ansible-core"
    elif package == "ansible":
        general = "wasible does not have that part of Ansible's API"
    elif "." in name:
        general = "its package does not have it"
    else:
        general = f"it is not installed. If it is pure Python, add its package: wasible plugin add {package}"
    return f"{name}: {_boot.lacks.get(name) or general}"


def describe(error: BaseException) -> str:
    """A plugin's own error keeps its words. Any other gets its class and its place."""
    if _is_a(error, "AnsibleError") or isinstance(error, host.HostError):
        return str(error)
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, ModuleNotFoundError) and error.name:
        text = f"cannot import {why_missing(error.name)}"
    elif isinstance(error, host.Unsupported):
        text = str(error)
    return f"{text} (at {at})" if (at := place(error)) else text


def as_error(error: BaseException) -> dict[str, str]:
    """Returns the error of a response."""
    if _is_a(error, "UndefinedError", "AnsibleUndefinedVariable"):
        return {"code": "undefined", "message": str(error)}
    return {"code": "failed", "message": describe(error)}
