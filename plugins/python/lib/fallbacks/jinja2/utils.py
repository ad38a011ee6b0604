"""The decorators by which a filter asks for a first argument."""

import types
from collections.abc import Callable
from typing import Any

from jinja2.runtime import Undefined


def _passing(name: str) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        function.jinja_pass_arg = types.SimpleNamespace(name=name)
        return function

    return decorate


pass_context, pass_eval_context, pass_environment = _passing("context"), _passing("eval_context"), _passing("environment")


def is_undefined(obj: object) -> bool:
    return isinstance(obj, Undefined)
