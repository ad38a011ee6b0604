"""Quotes around a whole value."""


def is_quoted(data: str) -> bool:
    return len(data) > 1 and data[0] in "'\"" and data.endswith(data[0]) and not data.endswith("\\" + data[0])


def unquote(data: str) -> str:
    return data[1:-1] if is_quoted(data) else data
