"""Splits `a=1 b="two words"`, leaving templates whole."""

import codecs
import re

from ansible.errors import AnsibleParserError
from ansible.parsing.quoting import unquote

_PIECE = re.compile(r"""\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|\\["']|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?P<open>["']|\{[{%#])|(?P<gap>[ \n]+)|.""", re.S)
_ESCAPE = re.compile(r"""\\(?:U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|N\{[^}]+\}|[\\'"abfnrtv])""")
_OF_COMMANDS = ("creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends")


def split_args(args: str) -> list[str]:
    """A word keeps its quotes, and what follows it beyond one space."""
    words = [""]
    for piece in _PIECE.finditer(args):
        if piece["open"]:
            raise AnsibleParserError(f"failed at splitting arguments, either an unbalanced jinja2 block or quotes: {args}")
        words[-1] += piece[0].removesuffix(" ") if piece["gap"] else piece[0]
        if piece["gap"]:
            words.append("")
    return [word for word in words if word.strip() not in ("", "\\")]


def join_args(s: list[str]) -> str:
    return "".join(word if word.endswith("\n") else word + " " for word in s).removesuffix(" ")


def parse_kv(args: str | None, check_raw: bool = False) -> dict[str, str]:
    """Words that are no pair go into _raw_params. With check_raw, so do all pairs but the options of a command."""
    options, rest = {}, []
    for written in split_args(str(args)) if args is not None else ():
        word = _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode-escape"), written)
        pair = re.fullmatch(r"(.+?)(?<!\\)=(.*)", word, re.S)
        if pair and (not check_raw or pair[1] in _OF_COMMANDS):
            options[pair[1].strip()] = unquote(pair[2].strip())
        else:
            rest.append(written if pair or "=" not in word else word.replace("\\=", "="))
    return {**options, "_raw_params": join_args(rest)} if rest else options
