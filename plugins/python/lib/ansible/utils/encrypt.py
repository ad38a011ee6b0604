"""Passwords and their hashes."""

import random
import string
from typing import Any

from ansible import constants
from wasible.templating import calls


def random_password(length: int = 20, chars: str = constants.DEFAULT_PASSWORD_CHARS, seed: Any = None) -> str:
    source = random.SystemRandom() if seed is None else random.Random(seed)
    return "".join(source.choice(chars) for _ in range(length))


def random_salt(length: int = 8) -> str:
    return random_password(length, string.ascii_letters + string.digits + "./")


def do_encrypt(
    result: str, encrypt: str, salt_size: int | None = None, salt: str | None = None, ident: str | None = None, rounds: int | None = None
) -> str:
    given = {"salt_size": salt_size, "salt": salt, "ident": ident, "rounds": rounds}
    return str(calls.function("filter", "ansible.builtin.password_hash")(result, encrypt, **{k: v for k, v in given.items() if v is not None}))


def passlib_or_crypt(secret: str, algorithm: str, salt: str | None = None, **options: Any) -> str:
    return do_encrypt(secret, algorithm, salt=salt, **options)
