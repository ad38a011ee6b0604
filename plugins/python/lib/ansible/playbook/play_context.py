"""How the task's host is reached, as far as variables and settings tell."""

from typing import Any

from ansible import constants
from wasible import host, variables

# For each attribute, its variables, of which the first that is set wins, and then its setting.
_SOURCES = {
    "connection": "ansible_connection DEFAULT_TRANSPORT",
    "remote_addr": "ansible_ssh_host ansible_host inventory_hostname",
    "port": "ansible_ssh_port ansible_port DEFAULT_REMOTE_PORT",
    "remote_user": "ansible_ssh_user ansible_user DEFAULT_REMOTE_USER",
    "connection_user": "ansible_ssh_user ansible_user DEFAULT_REMOTE_USER",
    "private_key_file": "ansible_ssh_private_key_file ansible_private_key_file DEFAULT_PRIVATE_KEY_FILE",
    "password": "ansible_password",
    "become_pass": "ansible_become_password",
    "become_method": "ansible_become_method DEFAULT_BECOME_METHOD",
    "timeout": "ansible_ssh_timeout ansible_timeout DEFAULT_TIMEOUT",
    "executable": "ansible_shell_executable DEFAULT_EXECUTABLE",
    "shell": "ansible_shell_type",
    "network_os": "ansible_network_os",
}


class PlayContext:
    no_log = False  # the host hides the result and the messages

    def __init__(self, play: object = None) -> None:
        self.check_mode: bool = host.request.get("check", False)
        self.diff: bool = host.request.get("diff", False)
        self.become: bool = host.request.get("become", False)
        self.verbosity: int = host.request.get("verbosity", 0)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name not in _SOURCES:
            raise host.Unsupported(f"Reading the play context's {name}", "Give the value to the action as an option or a variable")
        names = variables.Variables(host.request.get("delegate", ""))
        values = (getattr(constants, source) if source.isupper() else names.get(source) for source in _SOURCES[name].split())
        return next((value for value in values if value is not None), None)
