"""The types of settings and options."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from ansible.parsing.quoting import unquote


def _boolean(value: Any) -> bool:
    return value.strip().lower() in ("y", "yes", "on", "1", "true", "t") if isinstance(value, str) else bool(value == 1)


def _integer(value: Any) -> int:
    try:
        return int(str(int(value) if isinstance(value, bool) else value))
    except ValueError:
        if not float(value).is_integer():
            raise
        return int(float(value))


def _list(value: Any, separator: str = ",") -> list[Any]:
    if isinstance(value, str):
        return [unquote(item.strip()) for item in value.split(separator)]
    return list(_only(value, list, tuple))


def _string(value: Any) -> str:
    return value if isinstance(value, str) else str(_only(value, bool, int, float, complex))


def _only(value: Any, *kinds: type) -> Any:
    if not isinstance(value, kinds):
        raise ValueError
    return value


def _path(value: Any, base: str | None) -> str:
    path: str = os.path.expanduser(os.path.expandvars(_only(value, str)))
    if "{{CWD}}" in path:
        path = path.replace("{{CWD}}", os.getcwd())
    return os.path.abspath(os.path.join(base or "", path))


def ensure_type(value: Any, value_type: str | None, origin: str | None = None, origin_ftype: str | None = None) -> Any:
    """Converts a value, or raises ValueError. If origin is a file, paths are relative to it."""
    base = os.path.dirname(origin) if origin and os.path.isabs(origin) else None
    converters: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("bool", "boolean"), _boolean),
        **dict.fromkeys(("int", "integer"), _integer),
        **dict.fromkeys(("str", "string"), _string),
        **dict.fromkeys(("dict", "dictionary"), lambda v: _only(v, Mapping)),
        **dict.fromkeys(("path", "tmp", "temppath", "tmppath"), lambda v: _path(v, base)),
        "float": float,
        "list": _list,
        "none": lambda v: None if v == "None" else _only(v),
        "pathspec": lambda v: [_path(item, base) for item in _list(v, os.pathsep)],
        "pathlist": lambda v: [_path(item, base) for item in _list(v)],
    }
    convert = converters.get((value_type or "").lower())
    try:
        return value if value is None or convert is None else convert(value)
    except (ValueError, TypeError):
        raise ValueError(f"Invalid value provided for {value_type!r}: {value!r}") from None
