"""Reads what a module has printed."""

import json
import re
from typing import Any

import _boot

from wasible import failures, host

TRACEBACK = "wasible_traceback"  # carries a module's own past fail_json, which drops it from core 2.19 on

_START = re.compile(r"(?m)^[ \t]*(?=\{)")
_MISSING = re.compile(
    r"(?i)failed to import|no module named|(python|pip)\b.*\b(required|install|missing)|(requires?|missing|install)\b.*\b(python|library)"
)


def _messages(event: dict[str, Any] | None) -> list[str]:
    """Returns that of one of core 2.19's events, and those of its causes."""
    return [] if not event else [event.get("msg", ""), *_messages((event.get("chain") or {}).get("event"))]


def _joined(event: dict[str, Any]) -> str:
    text, *causes = _messages(event)
    for cause in causes:
        if not text.endswith(cause):
            text = f"{text.rstrip('. ')}: {cause}"
    return text


def _flatten(result: dict[str, Any]) -> None:
    def is_summary(item: object) -> bool:
        return isinstance(item, dict) and "__ansible_type" in item and "event" in item

    if isinstance(warnings := result.get("warnings"), list):
        result["warnings"] = [_joined(item["event"]) if is_summary(item) else item for item in warnings]
    for item in result["deprecations"] if isinstance(result.get("deprecations"), list) else ():
        if is_summary(item):
            flat = {"msg": _joined(item["event"]), "collection_name": (item.get("deprecator") or {}).get("resolved_name")}
            flat |= {key: item[key] for key in ("version", "date") if item.get(key)}
            item.clear()
            item.update(flat)
    if is_summary(summary := result.get("exception", {})):
        result["exception"] = summary["event"].get("formatted_traceback") or _joined(summary["event"])
        if _joined(summary["event"]) != result.get("msg"):  # which would leave the operator without the cause
            host.warnings.append(_joined(summary["event"]))


def _explain_missing(result: dict[str, Any]) -> None:
    """The module's own advice is to install a library on the host, where it would not be found."""
    message = result.get("msg")
    if not isinstance(message, str) or not _MISSING.search(message):
        return
    words = set(re.findall(r"\w+", message.lower()))
    named = [name for name in _boot.lacks if {(top := name.partition(".")[0].lower()), f"py{top}"} & words]
    if reasons := [failures.why_missing(name) for name in named or [name for name, why in _boot.lacks.items() if why]]:
        own = re.sub(r" on \S* Python \S+?\.(?= )| Please read the module documentation.*", "", message).rstrip(".")
        result["msg"] = f"{own}. In wasible's sandbox, libraries come from the controller. {'; '.join(reasons[:3])}"


def _object_in(stdout: str) -> dict[str, Any] | None:
    if (start := _START.search(stdout)) is None:
        return None
    try:
        found, end = json.JSONDecoder().raw_decode(stdout, start.end())
    except ValueError:
        return None
    if junk := stdout[end:].strip():
        if re.search(r"(?m)\}\s*$", junk):  # a second result: neither can be trusted
            return None
        host.warnings.append(f"Module invocation had junk after the JSON data: {junk}")
    return dict(found)


def parse(stdout: str, stderr: str, status: int) -> dict[str, Any]:
    if (result := _object_in(stdout)) is None:
        message = "MODULE FAILURE: No start of json char found\nSee stdout/stderr for the exact error"
        return {"failed": True, "msg": message, "module_stdout": stdout, "module_stderr": stderr, "rc": status}
    result = {key: value for key, value in result.items() if not key.startswith("_ansible_")}
    _flatten(result)
    if TRACEBACK in result:
        result["exception"] = result.pop(TRACEBACK)
    if result.get("failed"):
        _explain_missing(result)
    return result
