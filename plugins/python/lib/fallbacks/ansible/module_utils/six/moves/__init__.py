"""What Python 3 has moved, imported when it is asked for."""

import importlib
from typing import Any

_MODULES = {
    "builtins": "builtins",
    "collections_abc": "collections.abc",
    "configparser": "configparser",
    "cPickle": "pickle",
    "http_client": "http.client",
    "http_cookiejar": "http.cookiejar",
    "queue": "queue",
    "urllib": f"{__name__}.urllib",
    "urllib_error": "urllib.error",
    "urllib_parse": "urllib.parse",
}
_MEMBERS = {
    **{name: f"builtins.{name}" for name in ("filter", "input", "map", "range", "zip")},
    "cStringIO": "io.StringIO",
    "filterfalse": "itertools.filterfalse",
    "reduce": "functools.reduce",
    "shlex_quote": "shlex.quote",
    "StringIO": "io.StringIO",
    "xrange": "builtins.range",
    "zip_longest": "itertools.zip_longest",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(_MODULES[name])
    if name not in _MEMBERS:
        raise AttributeError(f"six.moves.{name} comes with ansible-core: wasible plugin add ansible-core")
    module, _, member = _MEMBERS[name].partition(".")
    return getattr(importlib.import_module(module), member)
