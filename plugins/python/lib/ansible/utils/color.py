"""Colours, for the callback that has the screen."""

import re

ANSIBLE_COLOR = False  # the host says, before a callback is loaded

_BASIC = {"black": 30, "red": 31, "green": 32, "yellow": 33, "blue": 34, "purple": 35, "magenta": 35, "cyan": 36}
_NAMED = {"bright gray": "0;37", "dark gray": "1;30", "white": "1;37", "normal": "0"}


def parsecolor(color: str) -> str:
    if match := re.fullmatch(r"(color|rgb|gray)(\d+)", color):
        first, base = {"color": (0, 10), "rgb": (16, 6), "gray": (232, 10)}[match[1]]
        return f"38;5;{first + int(match[2], base)}"
    return _NAMED.get(color) or f"{int(color.startswith('bright '))};{_BASIC[color.removeprefix('bright ')]}"


def stringc(text: str, color: str | None, wrap_nonvisible_chars: bool = False) -> str:
    if not ANSIBLE_COLOR or not color:
        return text
    return "\n".join(f"\033[{parsecolor(color)}m{line}\033[0m" for line in text.split("\n"))


def colorize(lead: str, num: int, color: str | None) -> str:
    return stringc(f"{lead}={num!s:<4}", color if num else None)


def hostcolor(host: str, stats: dict[str, int], color: bool = True) -> str:
    if not ANSIBLE_COLOR or not color:
        return f"{host:<26}"
    from ansible import constants

    outcome = "ERROR" if stats["failures"] or stats["unreachable"] else "CHANGED" if stats["changed"] else "OK"
    return f"{stringc(host, getattr(constants, 'COLOR_' + outcome)):<37}"
