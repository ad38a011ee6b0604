"""What can be told of a template without jinja2."""

import ast
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError

HEADER = "#jinja2:"
_STARTS = {"variable_start_string": "{{", "block_start_string": "{%", "comment_start_string": "{#"}
_SETTINGS = {
    *_STARTS,
    *("variable_end_string", "block_end_string", "comment_end_string", "line_statement_prefix", "line_comment_prefix"),
    *("trim_blocks", "lstrip_blocks", "newline_sequence", "keep_trailing_newline"),
}


def known(overrides: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in overrides.items() if name in _SETTINGS and value is not None}


def has_markers(text: str, overrides: Mapping[str, Any]) -> bool:
    return text.startswith(HEADER) or any((overrides.get(name) or start) in text for name, start in _STARTS.items())


def split_header(text: str) -> tuple[dict[str, Any], str]:
    """Returns the settings of a first line such as `#jinja2: trim_blocks: False`, and the rest."""
    if not text.startswith(HEADER):
        return {}, text
    line, _, rest = text.removeprefix(HEADER).partition("\n")
    try:
        pairs = (pair.split(":", 1) for pair in line.split(",") if pair.strip())
        return known({name.strip(): ast.literal_eval(value.strip()) for name, value in pairs}), rest
    except (ValueError, SyntaxError):
        raise AnsibleError(f"failed to parse jinja2 override '{line}'. Did you use something different from colon as key-value separator?") from None
