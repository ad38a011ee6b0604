"""What kind of collection a value is."""

from collections.abc import Iterable, Sequence


def is_string(seq: object) -> bool:
    return isinstance(seq, str | bytes)


def is_iterable(seq: object, include_strings: bool = False) -> bool:
    return isinstance(seq, Iterable) and (include_strings or not is_string(seq))


def is_sequence(seq: object, include_strings: bool = False) -> bool:
    return isinstance(seq, Sequence) and (include_strings or not is_string(seq))
