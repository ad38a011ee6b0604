"""A result's diff as text."""

import difflib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from ansible import constants
from ansible.utils import color

_SKIPPED = {
    "dst_binary": "destination file appears to be binary",
    "src_binary": "source file appears to be binary",
    "dst_larger": "destination file size is greater than {}",
    "src_larger": "source file size is greater than {}",
}
_COLORS = {"+": "COLOR_DIFF_ADD", "-": "COLOR_DIFF_REMOVE", "@": "COLOR_DIFF_LINES"}


def serialize(content: object) -> str:
    return json.dumps(content, sort_keys=True, indent=4, default=str) + "\n"


def _side(change: Mapping[str, Any], name: str) -> tuple[list[str], str]:
    content = change[name]
    lines = (serialize(content) if isinstance(content, Mapping) else str(content or "")).splitlines(keepends=True)
    if lines and not lines[-1].endswith("\n"):
        lines[-1] += "\n\\ No newline at end of file\n"
    return lines, f"{name}: {change[name + '_header']}" if name + "_header" in change else name


def _unified(change: Mapping[str, Any]) -> Iterator[str]:
    (before, before_label), (after, after_label) = _side(change, "before"), _side(change, "after")
    lines = list(difflib.unified_diff(before, after, before_label, after_label, n=constants.DIFF_CONTEXT))
    for line in lines:
        yield color.stringc(line, getattr(constants, _COLORS[line[0]])) if color.ANSIBLE_COLOR and line[0] in _COLORS else line
    if lines:
        yield "\n"


def text_of(diff: Any) -> str:
    parts: list[str] = []
    for change in diff if isinstance(diff, list) else [diff]:
        parts += [f"diff skipped: {reason.format(change[key])}\n" for key, reason in _SKIPPED.items() if key in change]
        if "before" in change and "after" in change:
            parts += _unified(change)
        parts.append(change.get("prepared") or "")
    return "".join(parts)
