"""Cursors whose rows have names."""

from collections.abc import Iterator
from typing import Any

from wasible.system import absent

from ._cursor import cursor
from ._quoting import Json

__all__ = ["DictCursor", "DictRow", "Json", "RealDictCursor", "RealDictRow"]
__getattr__ = absent.members(__name__)


class DictRow(list[Any]):
    """A list whose items can be reached by their columns' names too."""

    def __init__(self, names: list[str], values: list[Any]) -> None:
        super().__init__(values)
        self._places = {name: at for at, name in enumerate(names)}

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key if isinstance(key, int | slice) else self._places[key])

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key if isinstance(key, int | slice) else self._places[key], value)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def get(self, key: Any, default: Any = None) -> Any:
        try:
            return self[key]
        except LookupError:
            return default

    def keys(self) -> Iterator[str]:
        return iter(self._places)

    def values(self) -> Iterator[Any]:
        return (self[name] for name in self._places)

    def items(self) -> Iterator[tuple[str, Any]]:
        return ((name, self[name]) for name in self._places)

    def copy(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(self.items())


class RealDictRow(dict[str, Any]):
    pass


class DictCursor(cursor):
    def _make_row(self, names: list[str], values: list[Any]) -> DictRow:
        return DictRow(names, values)


class RealDictCursor(cursor):
    def _make_row(self, names: list[str], values: list[Any]) -> RealDictRow:
        return RealDictRow(zip(names, values, strict=True))
