"""A plugin gets values with their vaults opened, and no password. Whatever needs either fails, or a secret would pass as redacted."""

from typing import NoReturn

from wasible import host

_HEADER = "$ANSIBLE_VAULT"


def is_encrypted(data: object) -> bool:
    return data.startswith(_HEADER.encode()) if isinstance(data, bytes) else isinstance(data, str) and data.startswith(_HEADER)


def cannot_tell_vaulted() -> NoReturn:
    raise host.Unsupported("Telling which values came from a vault, as redacting does,", "Leave those values out of what the plugin is given")


class VaultHelper:
    @staticmethod
    def get_ciphertext(value: object, *, with_tags: bool) -> NoReturn:
        cannot_tell_vaulted()


class VaultLib:
    is_encrypted = staticmethod(is_encrypted)

    def __init__(self, secrets: object = None) -> None:
        raise host.Unsupported("Encrypting or decrypting a vault", "Use the vault and unvault filters, or read the file with the plugin's loader")
