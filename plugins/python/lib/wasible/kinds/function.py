"""Filters and tests."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import _boot

from wasible import ahead, generation, plugin, variables
from wasible.templating import context

ON_CONTROLLER = True


def _add_old_names(module: ModuleType) -> None:
    """jinja2 3.1 dropped them, and many projects' filters are older."""
    from jinja2 import utils

    for old, new in (("context", utils.pass_context), ("evalcontext", utils.pass_eval_context), ("environment", utils.pass_environment)):
        module.__dict__.setdefault(f"{old}filter", new)
        module.__dict__.setdefault(f"{old}function", new)


_boot.after_import.update({"jinja2": _add_old_names, "jinja2.filters": _add_old_names})


@functools.cache
def _functions() -> dict[str, Callable[..., object]]:
    if plugin.header()["kind"] == "filter":
        return dict(plugin.load().FilterModule().filters())
    return dict(plugin.load().TestModule().tests())


def describe() -> dict[str, Any]:
    functions = {name: context.passed_to(function) == "context" for name, function in _functions().items()}
    ahead.import_what_is_mentioned()
    return {"functions": functions}


def run(request: dict[str, Any]) -> object:
    function, args, options = _functions()[request["name"]], request.get("args", ()), request.get("options", {})
    for arg in (*args, *options.values()):
        # From 2.19 a function sees an undefined argument only if it has asked to.
        if variables.is_undefined(arg) and generation.is_new() and not hasattr(function, "accept_args_markers"):
            return arg if plugin.header()["kind"] == "filter" else arg._fail_with_undefined_error()
    if passed := context.passed_to(function):
        args = (*context.Context().first_argument(passed), *args)
    return function(*args, **options)
