"""Between bytes and text."""

from typing import Any


def _handler(errors: str | None) -> str:
    return "surrogateescape" if errors is None or errors.startswith("surrogate_") else errors


def _other(obj: object, nonstring: str) -> Any:
    if nonstring not in ("simplerepr", "empty", "passthru"):
        raise TypeError("obj must be a string type")
    return str(obj) if nonstring == "simplerepr" else "" if nonstring == "empty" else obj


def to_bytes(obj: object, encoding: str = "utf-8", errors: str | None = None, nonstring: str = "simplerepr") -> Any:
    text = obj if isinstance(obj, str | bytes) else _other(obj, nonstring)
    if not isinstance(text, str):
        return text
    try:
        return text.encode(encoding, _handler(errors))
    except UnicodeEncodeError:
        if errors not in (None, "surrogate_then_replace"):
            raise
        return text.encode(encoding, "replace")


def to_text(obj: object, encoding: str = "utf-8", errors: str | None = None, nonstring: str = "simplerepr") -> Any:
    if isinstance(obj, bytes):
        return obj.decode(encoding, _handler(errors))
    return obj if isinstance(obj, str) else _other(obj, nonstring)


to_native = to_text
