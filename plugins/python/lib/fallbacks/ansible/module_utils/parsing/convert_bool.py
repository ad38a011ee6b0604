"""Ansible's words for true and false."""

BOOLEANS_TRUE = frozenset(("y", "yes", "on", "1", "true", "t", True))
BOOLEANS_FALSE = frozenset(("n", "no", "off", "0", "false", "f", False))
BOOLEANS = BOOLEANS_TRUE | BOOLEANS_FALSE


def boolean(value: object, strict: bool = True) -> bool:
    word = value.decode(errors="replace") if isinstance(value, bytes) else value
    word = word.strip().lower() if isinstance(word, str) else word
    if strict and word not in list(BOOLEANS):
        raise TypeError(f"The value '{value}' is not a valid boolean. Valid booleans include: {', '.join(sorted(map(repr, BOOLEANS)))}")
    return word in list(BOOLEANS_TRUE)
