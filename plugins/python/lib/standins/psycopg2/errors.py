"""An exception for each of PostgreSQL's error codes."""

from . import _exceptions as base
from . import errorcodes

# Each has the codes that start so. The first that fits counts.
_BASES = (
    (base.QueryCanceledError, "57014"),
    (base.TransactionRollbackError, "40"),
    (base.NotSupportedError, "0A"),
    (base.DataError, "22"),
    (base.IntegrityError, "23"),
    (base.ProgrammingError, "20 21 3D 3F 42 44"),
    (base.OperationalError, "08 26 27 28 34 5 H"),
    (base.InternalError, "24 25 2B 2D 2F 38 39 3B F P X"),
)


def _base(code: str) -> type[base.Error]:
    return next((kind for kind, starts in _BASES if code.startswith(tuple(starts.split()))), base.DatabaseError)


def _name(condition: str) -> str:
    name = condition.title().replace("_", "")
    return name + "Ext" if condition.endswith("_") else name + "_" if name == "InternalError" else name


_by_code: dict[str, type[base.Error]] = {code: type(_name(name), (_base(code),), {"__module__": __name__}) for code, name in errorcodes.NAMES.items()}
globals().update({kind.__name__: kind for kind in (*vars(base).values(), *_by_code.values()) if isinstance(kind, type)})


def lookup(code: str) -> type[base.Error]:
    return _by_code[code]


def for_code(code: str) -> type[base.Error]:
    """Is lookup for any code, since a function can raise one of its own."""
    return _by_code.get(code) or _base(code)
