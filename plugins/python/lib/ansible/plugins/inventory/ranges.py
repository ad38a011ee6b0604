"""Host patterns such as web[01:10]:2222."""

import re
import string

from ansible.errors import AnsibleError

_RANGE = re.compile(r"\[(\w*):(\w+)(?::(\d+))?\]")
_WITH_PORT = re.compile(r"(?:\[([0-9A-Fa-f]*:.*:.*)\]|((?:[^:\[\]]|\[[^\]]*\])+)):(\d+)")


def split_port(pattern: str) -> tuple[str, int | None]:
    match = _WITH_PORT.fullmatch(pattern)
    return (match[1] or match[2], int(match[3])) if match else (pattern, None)


def detect_range(line: str = "") -> bool:
    return "[" in line


def _members(first: str, last: str, step: int) -> list[str]:
    if first.isdigit() and last.isdigit():
        width = len(first) if first.startswith("0") else 0
        if width > 1 and len(last) != width:
            raise AnsibleError("host range must specify equal-length begin and end formats")
        return [str(n).zfill(width) for n in range(int(first), int(last) + 1, step)]
    letters = list(string.ascii_letters)
    if first not in letters or last not in letters or letters.index(first) > letters.index(last):
        raise AnsibleError(f"[{first}:{last}] is no range of hosts")
    return letters[letters.index(first) : letters.index(last) + 1 : step]


def expand_hostname_range(line: str = "") -> list[str]:
    if (match := _RANGE.search(line)) is None:
        return [line]
    endings = expand_hostname_range(line[match.end() :])
    return [line[: match.start()] + member + ending for member in _members(match[1] or "0", match[2], int(match[3] or 1)) for ending in endings]
