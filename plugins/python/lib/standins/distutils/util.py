"""Reading a truth value."""


def strtobool(val: str) -> int:
    for value, words in enumerate(("n no f false off 0", "y yes t true on 1")):
        if val.lower() in words.split():
            return value
    raise ValueError(f"invalid truth value {val!r}")
