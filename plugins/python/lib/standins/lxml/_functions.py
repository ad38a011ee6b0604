"""XPath's four types, and those of its functions that need only their arguments."""

import math
import re
from collections.abc import Callable
from typing import Any

from ._errors import XPathEvalError
from ._grammar import NUMBER
from ._names import BLANKS, Name
from ._tree import Document, Node, Text

Value = list[Node] | str | float | bool

_NUMBER = re.compile(f"-?{NUMBER}")


def nodes(value: Value) -> list[Node]:
    if not isinstance(value, list):
        raise XPathEvalError("Invalid type")
    return value


def text_of(node: Node) -> str:
    return "".join(part.content for part in node.walk() if isinstance(part, Text)) if node.is_element or isinstance(node, Document) else node.content


def _written(value: float) -> str:
    """libxml2 keeps 15 digits, and unlike the specification has exponents."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value.is_integer() and abs(value) < 2**31 - 1:
        return str(int(value))
    if not 1e-5 <= abs(value) <= 1e9:
        return re.sub(r"\.?0*e", "e", f"{value:.14e}")
    magnitude = int(math.log10(abs(value)))
    return f"{value:.{14 - magnitude if magnitude > 0 else 15 - magnitude}f}".rstrip("0").rstrip(".")


def string(value: Value) -> str:
    if isinstance(value, list):
        return text_of(value[0]) if value else ""
    return value if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else _written(value)


def number(value: Value) -> float:
    if isinstance(value, bool | float):
        return float(value)
    return float(text) if _NUMBER.fullmatch(text := string(value).strip(BLANKS)) else math.nan


def boolean(value: Value) -> bool:
    return bool(value) and not (isinstance(value, float) and math.isnan(value))


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda value: math.copysign(rounding(value), value) if math.isfinite(value) else value


_round = _whole(lambda value: math.floor(value + 0.5))


def _substring(text: str, start: float, length: float | None = None) -> str:
    first = _round(start)
    end = math.inf if length is None else first + _round(length)
    return "".join(letter for at, letter in enumerate(text, 1) if first <= at < end)


def _translate(text: str, old: str, new: str) -> str:
    return text.translate({ord(letter): new[at : at + 1] for at, letter in reversed(list(enumerate(old)))})


def _name(found: list[Node]) -> Name:
    return found and found[0].name or Name(None, "")


# Each has how many arguments it needs, and the types of all that it takes. If it needs none of one, that is the node in hand.
FUNCTIONS: dict[str, tuple[Callable[..., Value], int, tuple[Callable[[Value], Any], ...]]] = {
    "count": (lambda found: float(len(found)), 1, (nodes,)),
    "local-name": (lambda found: _name(found).local, 0, (nodes,)),
    "namespace-uri": (lambda found: _name(found).uri, 0, (nodes,)),
    "name": (lambda found: _name(found).written, 0, (nodes,)),
    "string": (str, 0, (string,)),
    "concat": (lambda *parts: "".join(parts), 2, (string,) * 1000),
    "starts-with": (str.startswith, 2, (string, string)),
    "contains": (str.__contains__, 2, (string, string)),
    "substring-before": (lambda text, mark: text[: max(text.find(mark), 0)], 2, (string, string)),
    "substring-after": (lambda text, mark: text.partition(mark)[2] if mark else text, 2, (string, string)),
    "substring": (_substring, 2, (string, number, number)),
    "string-length": (lambda text: float(len(text)), 0, (string,)),
    "normalize-space": (lambda text: re.sub(f"[{BLANKS}]+", " ", text).strip(" "), 0, (string,)),
    "translate": (_translate, 3, (string, string, string)),
    "boolean": (bool, 1, (boolean,)),
    "not": (lambda truth: not truth, 1, (boolean,)),
    "true": (lambda: True, 0, ()),
    "false": (lambda: False, 0, ()),
    "number": (float, 0, (number,)),
    "sum": (lambda found: sum((number([node]) for node in found), 0.0), 1, (nodes,)),
    "floor": (_whole(math.floor), 1, (number,)),
    "ceiling": (_whole(math.ceil), 1, (number,)),
    "round": (_round, 1, (number,)),
}
