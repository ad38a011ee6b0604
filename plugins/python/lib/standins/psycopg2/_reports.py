"""Words a server's errors and notices as libpq does."""

import re
import unicodedata

from . import errors
from ._exceptions import Diagnostics, Error

Fields = dict[str, str]

_SHOWN, _KEPT_AFTER = 60, 10  # how many columns of a statement are shown, and how many of them after the fault


def fields_of(body: bytes, codec: str) -> Fields:
    return {chr(part[0]): part[1:].decode(codec, "replace") for part in body.split(b"\0") if part}


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _excerpt(statement: str, at: int) -> str:
    """Shows the line that has the fault, and points at it."""
    if not 0 <= at <= len(statement):
        return ""
    *earlier, before = re.split(r"\r\n|[\r\n]", statement[:at].replace("\t", " "))
    after = re.split(r"[\r\n]", statement[at:].replace("\t", " "), maxsplit=1)[0]
    start, end = f"LINE {len(earlier) + 1}: ", ""
    if _width(before + after) > _SHOWN:
        room = max(_SHOWN - _width(before), _KEPT_AFTER)
        kept = after[:room]
        while _width(kept) > room:
            kept = kept[:-1]
        after, end = kept, "..." if kept != after else ""
        kept = before[-_SHOWN:]
        while _width(kept + after) > _SHOWN:
            kept = kept[1:]
        before, start = kept, start + ("..." if kept != before else "")
    return f"{start}{before}{after}{end}\n{' ' * _width(start + before)}^\n"


def text_of(fields: Fields, statement: str | None = None, is_error: bool = True) -> str:
    text = f"{fields.get('S', '')}:  {fields.get('M', '')}"
    position, source = (fields["P"], statement) if "P" in fields else (fields.get("p"), fields.get("q"))
    if position is None:
        text += "\n"
    else:
        text += f" at character {position}\n" if source is None else "\n" + _excerpt(source, int(position) - 1)
    labels = {"D": "DETAIL", "H": "HINT", "q": "QUERY"} | ({"W": "CONTEXT"} if is_error else {})
    return text + "".join(f"{label}:  {fields[letter]}\n" for letter, label in labels.items() if letter in fields)


def error_of(fields: Fields, statement: str) -> Error:
    text = text_of(fields, statement)
    error = errors.for_code(fields.get("C", ""))(re.sub(r"^(ERROR|FATAL|PANIC):  ", "", text))
    error.pgerror, error.pgcode, error.diag = text, fields.get("C"), Diagnostics(fields)
    return error
