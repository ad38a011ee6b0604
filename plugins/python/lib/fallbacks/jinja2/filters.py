"""Plugins import the decorators from here too."""

from jinja2.exceptions import FilterArgumentError  # noqa: F401
from jinja2.utils import pass_context, pass_environment, pass_eval_context  # noqa: F401
