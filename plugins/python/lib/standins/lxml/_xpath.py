"""Evaluates XPath 1.0."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from wasible import host

from . import _grammar
from ._errors import XPathEvalError, XPathSyntaxError
from ._functions import FUNCTIONS, Value, boolean, nodes, number, string, text_of
from ._grammar import Expression, Step
from ._names import XML
from ._tree import Attribute, Node, Tagged, Text


def _after(node: Node) -> list[Node]:
    return [] if isinstance(node, Attribute) else (place := node.place)[0][place[1] + 1 :]


def _before(node: Node) -> list[Node]:
    return [] if isinstance(node, Attribute) else (place := node.place)[0][: place[1]][::-1]


def _namespaces(node: Node) -> list[Node]:
    raise host.Unsupported("XPath's namespace axis")


# Each gives the nearest node first.
_AXES: dict[str, Callable[[Node], Iterable[Node]]] = {
    "child": lambda node: node.nodes,
    "attribute": lambda node: node.attributes if isinstance(node, Tagged) else (),
    "self": lambda node: [node],
    "parent": lambda node: list(node.lineage())[1:2],
    "ancestor": lambda node: list(node.lineage())[1:],
    "ancestor-or-self": Node.lineage,
    "descendant": lambda node: list(node.walk())[1:],
    "descendant-or-self": Node.walk,
    "following-sibling": _after,
    "preceding-sibling": _before,
    "following": lambda node: (inner for outer in node.lineage() for sibling in _after(outer) for inner in sibling.walk()),
    "preceding": lambda node: (inner for outer in node.lineage() for sibling in _before(outer) for inner in list(sibling.walk())[::-1]),
    "namespace": _namespaces,
}
_COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "div": lambda a, b: a / b if b else a * math.copysign(math.inf, b),
    "mod": lambda a, b: math.fmod(a, b) if b and math.isfinite(a) else math.nan,
}


def _compare(sign: str, left: Value, right: Value) -> bool:
    """It holds of a set of nodes if it holds of any of them."""
    has_truth = isinstance(left, bool) or isinstance(right, bool)
    lefts, rights = (([boolean(side)] if has_truth else list(map(text_of, side))) if isinstance(side, list) else [side] for side in (left, right))
    is_ordering, has_number = sign not in ("=", "!="), isinstance(left, float) or isinstance(right, float)
    convert: Callable[[Any], Any] = number if is_ordering else boolean if has_truth else number if has_number else string
    return any(_COMPARISONS[sign](convert(a), convert(b)) for a in lefts for b in rights)


def _kind(node: Node) -> str:
    if isinstance(node, Tagged) and not node.is_element:
        return "processing-instruction" if node.name.local else "comment"
    return "text" if isinstance(node, Text) else ""


def _attribute(node: Node, written: str) -> str | None:
    return next((one.content for one in _AXES["attribute"](node) if one.name and one.name.written == written), None)


class _Focus(NamedTuple):
    node: Node
    position: int
    size: int


class _Evaluation:
    def __init__(self, top: Node, namespaces: Mapping[str, str], variables: Mapping[str, Any]) -> None:
        self.top, self.namespaces, self.variables = top, {**namespaces, "xml": XML.uri}, variables

    @functools.cached_property
    def _order(self) -> dict[Node, int]:
        return {one: at for at, one in enumerate(one for node in self.top.walk() for one in (node, *_AXES["attribute"](node)))}

    def _sorted(self, found: list[Node]) -> list[Node]:
        return sorted(set(found), key=self._order.__getitem__) if len(found) > 1 else found

    def _test(self, step: Step) -> Callable[[Node], bool]:
        if step.kind:
            return lambda node: step.kind == "node" or _kind(node) == step.kind and step.name in ("", node.name and node.name.local)
        prefix, _, local = step.name.rpartition(":")
        if prefix and prefix not in self.namespaces:
            raise XPathEvalError("Undefined namespace prefix")
        uri = self.namespaces[prefix] if prefix else None if local == "*" else ""
        return lambda node: (
            (node.is_element or step.axis == "attribute")
            and node.name is not None
            and local in ("*", node.name.local)
            and uri in (None, node.name.uri)
        )

    def _kept(self, found: list[Node], predicates: Iterable[Expression]) -> list[Node]:
        for predicate in predicates:
            values = [self.value(predicate, _Focus(node, at, len(found))) for at, node in enumerate(found, 1)]
            found = [node for at, node in enumerate(found) if (values[at] == at + 1 if isinstance(values[at], float) else boolean(values[at]))]
        return found

    def _path(self, found: list[Node], steps: list[Step]) -> list[Node]:
        for step in steps:
            fits, along = self._test(step), _AXES[step.axis]
            is_in_order = len(found) == 1 and not step.axis.startswith(("ancestor", "preceding"))
            found = [new for node in found for new in self._kept(list(filter(fits, along(node))), step.predicates)]
            found = found if is_in_order else self._sorted(found)
        return found

    def _by_id(self, wanted: Value) -> list[Node]:
        names = " ".join(map(text_of, wanted) if isinstance(wanted, list) else [string(wanted)]).split()
        return [
            node
            for node in self.top.walk()
            if isinstance(node, Tagged)
            for one in node.attributes
            if one.content in names
            and (one.name.written == "xml:id" or node.document.doctype.types.get((node.name.written, one.name.written)) == "ID")
        ]

    def _call(self, name: str, arguments: list[Value], focus: _Focus) -> Value:
        match name, arguments:
            case "position", []:
                return float(focus.position)
            case "last", []:
                return float(focus.size)
            case "id", [wanted]:
                return self._by_id(wanted)
            case "lang", [wanted]:
                language = next((text for node in focus.node.lineage() if (text := _attribute(node, "xml:lang")) is not None), None)
                return language is not None and f"{language.lower()}-".startswith(string(wanted).lower() + "-")
        if ":" in name and self.namespaces.get(name.partition(":")[0], "").startswith("http://exslt.org/"):
            raise host.Unsupported(f"EXSLT's function {name}")
        if name not in FUNCTIONS and name not in ("position", "last", "id", "lang"):
            raise XPathEvalError("Unregistered function")
        if name not in FUNCTIONS or not FUNCTIONS[name][1] <= len(arguments) <= len(FUNCTIONS[name][2]):
            raise XPathEvalError("Invalid number of arguments")
        function, _, types = FUNCTIONS[name]
        return function(*(convert(value) for convert, value in zip(types, arguments or [[focus.node]], strict=False)))

    def _variable(self, name: str) -> Value:
        if name not in self.variables:
            raise XPathEvalError("Undefined variable")
        if not isinstance(given := self.variables[name], str | int | float):
            raise host.Unsupported("An XPath variable that is no text, number or truth value")
        return given if isinstance(given, str | bool) else float(given)

    def value(self, expression: Expression, focus: _Focus) -> Value:
        match expression:
            case ("here",):
                return [focus.node]
            case ("root",):
                return [self.top]
            case "path", start, steps:
                return self._path(nodes(self.value(start, focus)), steps)
            case "filter", start, predicates:
                return self._kept(nodes(self.value(start, focus)), predicates)
            case "union", left, right:
                return self._sorted(nodes(self.value(left, focus)) + nodes(self.value(right, focus)))
            case "operator", "or" | "and" as word, left, right:
                return (any if word == "or" else all)(boolean(self.value(side, focus)) for side in (left, right))
            case "operator", sign, left, right if sign in _COMPARISONS:
                return _compare(sign, self.value(left, focus), self.value(right, focus))
            case "operator", sign, left, right:
                return _ARITHMETIC[sign](number(self.value(left, focus)), number(self.value(right, focus)))
            case "negative", inner:
                return -number(self.value(inner, focus))
            case "call", name, arguments:
                return self._call(name, [self.value(argument, focus) for argument in arguments], focus)
            case "variable", name:
                return self._variable(name)
        constant: Value = expression[1]
        return constant


def evaluate(path: str, node: Node, namespaces: Mapping[str, str], variables: Mapping[str, Any]) -> Value:
    if not all(namespaces):
        raise TypeError("empty namespace prefix is not supported in XPath")
    try:
        expression = _grammar.parse(path)
    except XPathSyntaxError as error:
        raise XPathEvalError(str(error)) from None
    return _Evaluation(node.top, namespaces, variables).value(expression, _Focus(node, 1, 1))
