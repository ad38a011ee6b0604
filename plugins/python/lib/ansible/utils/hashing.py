"""Digests of text and files."""

import hashlib
import os
from typing import Any


def secure_hash_s(data: object, hash_func: Any = hashlib.sha1) -> str:
    return str(hash_func(data if isinstance(data, bytes) else os.fsencode(str(data))).hexdigest())


def secure_hash(filename: str, hash_func: Any = hashlib.sha1) -> str | None:
    if not os.path.isfile(filename):
        return None
    with open(filename, "rb") as file:
        return secure_hash_s(file.read(), hash_func)


def md5s(data: object) -> str:
    return secure_hash_s(data, hashlib.md5)


def md5(filename: str) -> str | None:
    return secure_hash(filename, hashlib.md5)


checksum, checksum_s = secure_hash, secure_hash_s
