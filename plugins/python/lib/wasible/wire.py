"""The protocol's JSON, with its tagged forms."""

import _json
import binascii
import datetime
import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any


class Data(str):
    """Text from the host that looks like a template. It has been rendered already, or must never be."""

    __slots__ = ()
    __UNSAFE__ = True

    def _strip_unsafe(self) -> str:
        return str.__str__(self)


def looks_like_template(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def _undefined(message: str) -> object:
    from wasible.undefined import AnsibleUndefined

    return AnsibleUndefined(hint=message)


_READERS: dict[str, Callable[[Any], object]] = {
    "$bytes": binascii.a2b_base64,
    "$text": lambda text: binascii.a2b_base64(text).decode(errors="surrogateescape"),
    "$int": int,
    "$float": float,
    "$tuple": tuple,
    "$dict": dict,
    "$date": datetime.date.fromisoformat,
    "$datetime": datetime.datetime.fromisoformat,
    "$undefined": _undefined,
    "$omit": str,
}


def _untag(members: dict[str, Any]) -> object:
    if len(members) == 1:
        for tag, content in members.items():
            if tag in _READERS:
                return _READERS[tag](content)
    return members


_plain, _tagged = json.JSONDecoder(), json.JSONDecoder(object_hook=_untag)


def loads(wire: bytes) -> Any:
    return (_tagged if b'{"$' in wire else _plain).raw_decode(wire.decode())[0]


def as_data(value: Any) -> Any:
    """Marks the text in a value that a templar would otherwise render a second time."""
    if type(value) is str:
        return Data(value) if looks_like_template(value) else value
    if type(value) is list:
        return [as_data(item) for item in value]
    if type(value) is dict:
        return {key: as_data(item) for key, item in value.items()}
    return value


def as_bytes(field: str | bytes | None) -> bytes:
    """Reads a field of type bytes, which is text if it is UTF-8 and absent if it is empty."""
    return field.encode(errors="surrogateescape") if isinstance(field, str) else field or b""


def _base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def _text(text: str) -> object:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            return {"$text": _base64(text.encode(errors="surrogateescape"))}
    return text


def _is_plain(value: Any) -> bool:
    """Reports whether it needs no tag anywhere, as nearly all do. A call costs more than all these tests, so items are tested in place."""
    kind = type(value)
    if kind is dict:
        for key in value:
            if type(key) is not str or not key.isascii() or key in _READERS:
                return False
        value = value.values()
    elif kind is not list:
        return False
    for item in value:
        kind = type(item)
        if not (item.isascii() if kind is str else item is None or kind is bool or (kind is int and abs(item) < 2**63) or _is_plain(item)):
            return False
    return True


def _mapping(value: Mapping[Any, Any]) -> object:
    pairs = [(_tag(key), _tag(item)) for key, item in value.items()]
    if all(isinstance(key, str) and key not in _READERS for key, _ in pairs):
        return dict(pairs)
    return {"$dict": pairs}


# The modules whose values leave as the text that a template would print.
_PRINTED = frozenset(("pathlib", "decimal", "_pydecimal", "fractions", "datetime", "ipaddress", "uuid"))


def _tag(value: Any) -> object:
    if isinstance(value, str):
        return _text(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else {"$int": str(int(value))}
    if isinstance(value, float):
        return value if math.isfinite(value) else {"$float": repr(float(value))}
    if isinstance(value, list):
        return [_tag(item) for item in value]
    if hasattr(type(value), "_fail_with_undefined_error"):
        return {"$undefined": str(value._undefined_message)}
    if isinstance(value, Mapping):
        return _mapping(value)
    if isinstance(value, tuple):
        return {"$tuple": [_tag(item) for item in value]}
    if isinstance(value, bytes | bytearray | memoryview):
        return {"$bytes": _base64(bytes(value))}
    if isinstance(value, datetime.date):
        return {"$datetime" if isinstance(value, datetime.datetime) else "$date": value.isoformat()}
    if isinstance(value, set | frozenset | range) or hasattr(value, "__next__") or type(value).__name__.startswith(("dict_", "odict_")):
        items: Iterable[Any] = value
        return [_tag(item) for item in items]
    if any(kind.__module__.partition(".")[0] in _PRINTED for kind in type(value).__mro__):
        return _text(str(value))
    raise TypeError(f"a value of type {type(value).__name__} cannot leave a plugin; give text, a number, a list or a dict")


# JSONEncoder would make one of these for each value.
_encode = _json.make_encoder(None, repr, _json.encode_basestring, None, ":", ",", False, False, False)


def dumps(value: object) -> bytes:
    return "".join(_encode(value if _is_plain(value) else _tag(value), 0)).encode()
