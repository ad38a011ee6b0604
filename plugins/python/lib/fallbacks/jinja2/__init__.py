"""The little of jinja2 that a filter needs to be declared. Rendering needs the real one."""

from typing import NoReturn

from jinja2 import exceptions, filters, runtime, utils  # noqa: F401
from jinja2.exceptions import TemplateError, TemplateNotFound, TemplateRuntimeError, TemplateSyntaxError, UndefinedError  # noqa: F401
from jinja2.runtime import StrictUndefined, Undefined  # noqa: F401
from jinja2.utils import is_undefined, pass_context, pass_environment, pass_eval_context  # noqa: F401


def __getattr__(name: str) -> NoReturn:
    if name.startswith("__"):
        raise AttributeError(name)
    raise ModuleNotFoundError(f"jinja2.{name} needs the package: wasible plugin add jinja2", name="jinja2")
