"""Keeps what a callback displays or prints. The host prints it with the response, in its place among the events."""

import io
import sys
from typing import Any

from ansible.utils import color as colors
from ansible.utils.display import Display

_lines: list[dict[str, str]] = []
settings: dict[str, Any] = {}  # of the run


def _add(to: str, text: str) -> None:
    if _lines and _lines[-1]["to"] == to != "warning":
        _lines[-1]["text"] += text  # so that the host can mask a secret that is written in pieces
    else:
        _lines.append({"to": to, "text": text})


def take() -> list[dict[str, str]]:
    taken, _lines[:] = list(_lines), []
    return taken


class _Stream(io.RawIOBase):
    def __init__(self, name: str) -> None:
        self.name = name

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        _add(self.name, bytes(data).decode(errors="replace"))
        return len(data)


class _Display(Display):
    @property
    def verbosity(self) -> int:
        return int(settings["verbosity"])

    @verbosity.setter
    def verbosity(self, level: int) -> None:
        settings["verbosity"] = level

    def _show(self, text: str, level: int) -> None:
        if self.verbosity >= level:
            self.display(text)

    def display(
        self,
        msg: str,
        color: str | None = None,
        stderr: bool = False,
        screen_only: bool = False,
        log_only: bool = False,
        newline: bool = True,
        **_: Any,
    ) -> None:
        if not log_only:  # the log has the default output
            text = str(msg)
            _add("stderr" if stderr else "stdout", colors.stringc(text.removesuffix("\n"), color) + "\n" * (newline or text.endswith("\n")))

    def warning(self, msg: str, formatted: bool = False, **_: Any) -> None:
        _add("warning", str(msg))

    system_warning = warning


def install(given: dict[str, Any]) -> None:
    settings.update(given)
    colors.ANSIBLE_COLOR = given["color"]
    only = Display()  # modules have kept it already
    only.__class__, only.columns = _Display, given["columns"]
    for name in ("stdout", "stderr"):
        setattr(sys, name, io.TextIOWrapper(_Stream(name), encoding="utf-8", errors="replace", write_through=True))
