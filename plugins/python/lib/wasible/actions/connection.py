"""An action's connection: operations on the task's host, as the task's user."""

import os
import shlex
from typing import Any

from ansible.errors import AnsibleFileNotFound

from wasible import host, wire


class Shell:
    SHELL_FAMILY = "sh"
    COMPATIBLE_SHELLS = frozenset(("sh", "zsh", "bash", "dash", "ksh"))
    _SHELL_AND, _SHELL_OR = "&&", "||"

    def __init__(self) -> None:
        self.transfers_files = False
        self.made: str | None = None

    @property
    def tmpdir(self) -> str | None:
        """Ansible makes it before an action that transfers files. Here it costs a round trip only if it is used."""
        return self.make_tmpdir() if self.made is None and self.transfers_files else self.made

    @tmpdir.setter
    def tmpdir(self, path: str | None) -> None:
        self.made = path

    def make_tmpdir(self) -> str:
        self.made = os.path.join(host.call("temp", name="action")["path"], "")
        return self.made

    join_path = staticmethod(os.path.join)
    quote = staticmethod(shlex.quote)

    def path_has_trailing_slash(self, path: str) -> bool:
        return path.endswith("/")

    def env_prefix(self, **names: object) -> str:
        return " ".join(f"{name}={shlex.quote(str(value))}" for name, value in names.items())


class Connection:
    has_native_async = False
    has_pipelining = connected = True
    socket_path = None  # no connection is a network device's
    module_implementation_preferences = ("",)

    def __init__(self, play_context: Any) -> None:
        self._play_context, self._shell = play_context, Shell()

    @property
    def transport(self) -> str:
        name = str(self._play_context.connection).removeprefix("ansible.builtin.")
        return "ssh" if name == "smart" else name

    _load_name = transport

    def run(self, argv: list[str], in_data: str | bytes | None = None, folder: str | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        if not sudoable and self._play_context.become:
            raise host.Unsupported("Leaving become for one command (sudoable=False)", "Put become: false on the task")
        # In check mode the gate confines the command, so that it can change nothing.
        result = host.call("exec", argv=argv, data=in_data, dir=folder, query=host.request.get("check", False))
        return result.get("rc", 0), wire.as_bytes(result.get("stdout")), wire.as_bytes(result.get("stderr"))

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        return self.run(["/bin/sh", "-c", os.fsdecode(cmd)], in_data, sudoable=sudoable)

    def put_file(self, in_path: str, out_path: str) -> None:
        try:
            with open(in_path, "rb") as file:
                host.call("write", path=os.fsdecode(out_path), data=file.read())
        except FileNotFoundError:
            raise AnsibleFileNotFound(f"file or module does not exist: {in_path}") from None

    def fetch_file(self, in_path: str, out_path: str) -> None:
        data = wire.as_bytes(host.call("read", path=os.fsdecode(in_path)).get("data"))
        with open(out_path, "wb") as file:
            file.write(data)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise host.Unsupported(f"Using the connection's {name}", "An action can run modules and commands on its host, and send files there")
