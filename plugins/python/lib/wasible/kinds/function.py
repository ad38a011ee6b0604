"""Filters and tests."""

import functools
from collections.abc import Callable
from typing import Any

from wasible import plugin

ON_CONTROLLER = True


@functools.cache
def _functions() -> dict[str, Callable[..., object]]:
    if plugin.header()["kind"] == "filter":
        return dict(plugin.load().FilterModule().filters())
    return dict(plugin.load().TestModule().tests())


def describe() -> dict[str, Any]:
    return {"functions": {name: hasattr(function, "jinja_pass_arg") for name, function in _functions().items()}}


def run(request: dict[str, Any]) -> object:
    return _functions()[request["name"]](*request.get("args", ()), **request.get("options", {}))
