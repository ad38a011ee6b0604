"""The command line, of which only callbacks are told."""

from typing import Any

from wasible import host


class _Arguments(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise host.Unsupported(f"Reading {name} from the command line", "Give the value to the plugin as an option or a variable")

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]


CLIARGS = _Arguments()
