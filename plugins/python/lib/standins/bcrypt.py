"""The bcrypt package, for passlib too. The filter password_hash does the work, for which Python would need minutes."""

import base64
import hmac
import os
import re
from types import SimpleNamespace

from wasible import host, wire
from wasible.system import process

__version__ = "4.0.1"
__about__ = SimpleNamespace(__version__=__version__)
kdf = process.lacking("bcrypt.kdf")

_SETTING = re.compile(rb"\$(2[aby])\$(\d\d)\$([./A-Za-z0-9]{22})")
_FROM_BASE64 = bytes.maketrans(
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", b"./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
)
_LONGEST = 72  # bytes of a password count


def gensalt(rounds: int = 12, prefix: bytes = b"2b") -> bytes:
    if prefix not in (b"2a", b"2b"):
        raise ValueError("Supported prefixes are b'2a' or b'2b'")
    if not 4 <= rounds <= 31:
        raise ValueError("Invalid rounds")
    return b"$%s$%02d$%s" % (prefix, rounds, base64.b64encode(os.urandom(16))[:22].translate(_FROM_BASE64))


def hashpw(password: bytes, salt: bytes) -> bytes:
    if isinstance(password, str) or isinstance(salt, str):
        raise TypeError("Strings must be encoded before hashing")
    if not (setting := _SETTING.match(salt)):
        raise ValueError("Invalid salt")
    options = {"ident": setting[1].decode(), "rounds": int(setting[2]), "salt": setting[3].decode()}
    args = [password[:_LONGEST].decode(errors="surrogateescape"), "bcrypt"]
    (result,) = host.batch({"op": "filter", "name": "password_hash", "args": args, "options": options})
    match result.get("error"):
        case {"code": "refused"}:
            raise host.Unsupported("Hashing with bcrypt without a grant", "Add this to the plugin's grant in wasible.lock: filters: [password_hash]")
        case {"message": message}:
            raise ValueError(message)
    return str(wire.as_data(result["value"])).encode()


def checkpw(password: bytes, hashed_password: bytes) -> bool:
    return hmac.compare_digest(hashpw(password, hashed_password), hashed_password)
