"""The plugin that this instance is for. No image has it."""

import functools
import importlib
import importlib.util
import sys
from types import ModuleType
from typing import Any

import _boot

from wasible import wire


@functools.cache
def header() -> dict[str, Any]:
    """Has its kind, name and import, and in a run ansible_version and its documented options."""
    fields: dict[str, Any] = wire.loads(_boot.ask("plugin"))
    return fields


def is_function() -> bool:
    """Reports whether it is a filter or a test, which runs even without a grant."""
    return header()["kind"] in ("filter", "test")


def execute(name: str) -> ModuleType:
    """Runs its file as the module of that name, which is __main__ for a module's task."""
    own_name = header()["import"]
    loader = _boot.Loader("__main__", _boot.ask("module", "__main__"))
    module = importlib.util.module_from_spec(loader.spec(own_name))
    module.__name__ = name
    if own_name.startswith("ansible_collections."):
        importlib.import_module(own_name.rpartition(".")[0])
    sys.modules[name] = module
    exec(loader.get_code(name), module.__dict__)
    return module


@functools.cache
def load() -> ModuleType:
    """Imports it."""
    return execute(header()["import"])
