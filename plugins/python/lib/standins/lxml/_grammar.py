"""Parses XPath 1.0. An expression is a tuple: its kind, then its parts."""

import functools
import re
from typing import Any, NamedTuple

from ._errors import XPathSyntaxError
from ._names import NAME

Expression = tuple[Any, ...]

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"  # libxml2 adds the exponent
AXES = frozenset(
    "ancestor ancestor-or-self attribute child descendant descendant-or-self following following-sibling namespace parent preceding "
    "preceding-sibling self".split()
)
_NODE_TYPES = ("node", "text", "comment", "processing-instruction")
_OPERATORS = (("or",), ("and",), ("=", "!="), ("<", "<=", ">", ">="), ("+", "-"), ("*", "div", "mod"))  # the loosest first
_TOKEN = re.compile(rf"""{NUMBER}|"[^"]*"|'[^']*'|\$?{NAME}(?::(?:{NAME}|\*))?|//|\.\.|::|[!<>]=|[^ \t\r\n]""")
_IS_NAME, _IS_NUMBER = re.compile(NAME).match, re.compile(NUMBER).match


class Step(NamedTuple):
    axis: str
    kind: str  # a node type, or none for a test of the name
    name: str = ""
    predicates: tuple[Expression, ...] = ()


_ANY_BELOW = Step("descendant-or-self", "node")


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = ["", "", *reversed(_TOKEN.findall(text))]
        if '"' in self.tokens or "'" in self.tokens:
            raise XPathSyntaxError("Unfinished literal")

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens[-1] in wanted else ""

    def expect(self, wanted: str, complaint: str = "Invalid expression") -> None:
        if self.tokens.pop() != wanted:
            raise XPathSyntaxError(complaint)

    def expression(self, level: int = 0) -> Expression:
        if level == len(_OPERATORS):
            return self.unary()
        left = self.expression(level + 1)
        while operator := self.take(*_OPERATORS[level]):
            left = ("operator", operator, left, self.expression(level + 1))
        return left

    def unary(self) -> Expression:
        if self.take("-"):
            return ("negative", self.unary())
        left = self.path()
        while self.take("|"):
            left = ("union", left, self.path())
        return left

    def predicates(self) -> tuple[Expression, ...]:
        found = []
        while self.take("["):
            found.append(self.expression())
            self.expect("]", "Invalid predicate")
        return tuple(found)

    def primary(self) -> Expression | None:
        token = self.tokens[-1]
        if _IS_NUMBER(token):
            return ("constant", float(self.tokens.pop()))
        if token.startswith(("'", '"')):
            return ("constant", self.tokens.pop()[1:-1])
        if token.startswith("$"):
            return ("variable", self.tokens.pop()[1:])
        if self.take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if not _IS_NAME(token) or self.tokens[-2] != "(" or token in _NODE_TYPES:
            return None
        del self.tokens[-2:]
        arguments = [] if self.tokens[-1] == ")" else [self.expression()]
        while self.take(","):
            arguments.append(self.expression())
        self.expect(")")
        return ("call", token, arguments)

    def path(self) -> Expression:
        steps: list[Step] = []
        if (start := self.primary()) is not None:
            start = ("filter", start, predicates) if (predicates := self.predicates()) else start
        elif self.tokens[-1] not in ("/", "//"):
            start, steps = ("here",), [self.step()]
        else:
            start = ("root",)
            while self.tokens[-1] in ("/", "//") and self.tokens[-2] in ("/", "//"):  # libxml2 allows it, and callers put a slash before any path
                steps += [_ANY_BELOW] * (self.tokens.pop() == "//")
            if self.tokens[-1] == "/" and not (_IS_NAME(self.tokens[-2]) or self.tokens[-2] in ("*", "@", ".", "..")):
                self.tokens.pop()
        while slash := self.take("/", "//"):
            steps += [_ANY_BELOW] * (slash == "//") + [self.step()]
        return ("path", start, steps) if steps else start

    def step(self) -> Step:
        if dots := self.take(".", ".."):
            return Step("self" if dots == "." else "parent", "node")
        axis = "attribute" if self.take("@") else "child"
        if axis == "child" and self.tokens[-2] == "::" and self.tokens[-1] in AXES:
            axis, _ = self.tokens.pop(), self.tokens.pop()
        if (name := self.tokens.pop()) != "*" and not _IS_NAME(name):
            raise XPathSyntaxError("Invalid expression")
        if name not in _NODE_TYPES or not self.take("("):
            return Step(axis, "", name, self.predicates())
        target = self.tokens.pop()[1:-1] if name == "processing-instruction" and self.tokens[-1].startswith(("'", '"')) else ""
        self.expect(")")
        return Step(axis, name, target, self.predicates())


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Expression:
    parser = _Parser(text)
    whole = parser.expression()
    parser.expect("")
    return whole
