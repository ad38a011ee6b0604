"""Python 3's urllib."""

import importlib
from typing import Any


def __getattr__(name: str) -> Any:
    if name not in ("error", "parse", "request"):
        raise AttributeError(name)
    return importlib.import_module(f"urllib.{name}")
