"""Versions that compare as those of distutils did."""

import functools
import re
from typing import Any


@functools.total_ordering
class Version:
    version: Any

    def __init__(self, vstring: str | None = None) -> None:
        if vstring:
            self.vstring = vstring
            self.parse(vstring)

    def parse(self, vstring: str) -> None:
        raise NotImplementedError

    def _key(self) -> Any:
        return self.version

    def __eq__(self, other: object) -> bool:
        other = type(self)(other) if isinstance(other, str) else other
        return isinstance(other, type(self)) and bool(self._key() == other._key())

    def __lt__(self, other: "Version | str") -> bool:
        return bool(self._key() < (type(self)(other) if isinstance(other, str) else other)._key())

    def __str__(self) -> str:
        return self.vstring

    def __repr__(self) -> str:
        return f"{type(self).__name__} ('{self}')"


class LooseVersion(Version):
    def parse(self, vstring: str) -> None:
        self.vstring = vstring
        self.version = [int(part) if part.isdecimal() else part for part in re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)]


class StrictVersion(Version):
    def parse(self, vstring: str) -> None:
        if not (parts := re.fullmatch(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?", vstring)):
            raise ValueError(f"invalid version number '{vstring}'")
        self.vstring = vstring
        self.version = (int(parts[1]), int(parts[2]), int(parts[3] or 0))
        self.prerelease = (parts[4], int(parts[5])) if parts[4] else None

    def _key(self) -> Any:
        return self.version, self.prerelease or ("final", 0)
