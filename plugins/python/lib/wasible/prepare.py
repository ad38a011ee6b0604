"""The requests that come before any task: compiling, describing a plugin, and filling an image."""

import gc
import importlib
import marshal
import random
import sys
import warnings
from typing import Any

import _boot
import _wasible

from wasible import documentation, failures, host, kinds, plugin, system, wire


def compile_source(file: bytes, source: bytes) -> bytes:
    warnings.simplefilter("ignore")
    try:
        return marshal.dumps(compile(source, file.decode(), "exec", dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError):
        return b""


def describe() -> bytes:
    """The fields are those of Description in host/internal/python/interpreter."""
    host.phase = host.Phase.DESCRIBING
    _boot.finished.clear()
    _boot.lacks.clear()
    found: dict[str, Any] = {}
    imports = None
    try:
        kind = kinds.load(plugin.header()["kind"])
        host.on_controller = kind.ON_CONTROLLER
        system.begin()
        found.update(kind.describe())
        if not kind.ON_CONTROLLER:
            imports = list(_boot.finished)  # a module has no use for its documentation
        found["documentation"] = documentation.read(sys.modules[plugin.header()["import"]])
    except BaseException as error:
        if imports is None:
            found["failure"] = failures.describe(error)
            found["lacking"] = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
    found["imports"] = [name for name in dict.fromkeys(_boot.finished if imports is None else imports) if name in sys.modules]
    found["missing"] = list(_boot.lacks)
    return wire.dumps(found)


def _dependence() -> object:
    return host.touches, _wasible.draws(), random.getstate()


def _imports_alone(name: str) -> bool:
    """Imports a module, and takes back all that it has brought if it depends on its surroundings."""
    before, loaded = _dependence(), set(sys.modules)
    try:
        importlib.import_module(name)
        if _dependence() == before:
            return True
    except BaseException:
        pass
    for brought in set(sys.modules) - loaded:
        del sys.modules[brought]
    return False


def preload(names: list[str]) -> bytes:
    """Returns the modules that can be in an image. This instance is fit for one only if those are all."""
    dropped: list[str] = []
    for name in names:
        if any(name.startswith(f"{package}.") for package in dropped):
            dropped.append(name)
        elif not _imports_alone(name):
            dropped.append(name)
            dropped += [package for package in _packages_of(name) if package not in sys.modules]
    freeze()
    return " ".join(name for name in names if name not in dropped).encode()


def _packages_of(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:n]) for n in range(1, len(parts))]


def freeze() -> None:
    """Keeps the collector off an image's pages, which each instance would have to copy."""
    gc.collect()
    gc.freeze()
