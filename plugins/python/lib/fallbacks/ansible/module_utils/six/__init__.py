"""The names by which code ran on Python 2 too."""

import io
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from ansible.module_utils.six import moves as moves

PY2, PY3 = False, True
string_types, integer_types, class_types = (str,), (int,), (type,)
text_type, binary_type, unichr = str, bytes, chr
StringIO, BytesIO = io.StringIO, io.BytesIO


def iteritems(d: Mapping[Any, Any]) -> Iterator[Any]:
    return iter(d.items())


def iterkeys(d: Mapping[Any, Any]) -> Iterator[Any]:
    return iter(d.keys())


def itervalues(d: Mapping[Any, Any]) -> Iterator[Any]:
    return iter(d.values())


def b(s: str) -> bytes:
    return s.encode("latin-1")


def u(s: str) -> str:
    return s


def ensure_text(s: str | bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    return s if isinstance(s, str) else s.decode(encoding, errors)


def ensure_binary(s: str | bytes, encoding: str = "utf-8", errors: str = "strict") -> bytes:
    return s if isinstance(s, bytes) else s.encode(encoding, errors)


ensure_str = ensure_text


def raise_from(value: BaseException, from_value: BaseException | None) -> NoReturn:
    raise value from from_value


def reraise(tp: type[BaseException], value: BaseException | None, tb: Any = None) -> NoReturn:
    raise (value or tp()).with_traceback(tb)


def with_metaclass(meta: Any, *bases: type) -> Any:
    return meta("Base", bases, {})
