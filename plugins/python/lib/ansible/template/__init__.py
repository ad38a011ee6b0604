"""The templar. Only a text that has a template in it brings jinja2 in."""

import contextlib
import copy
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.parsing.dataloader import DataLoader
from wasible import generation, trust, variables, wire
from wasible.templating import syntax
from wasible.templating.file_vars import generate_ansible_template_vars as generate_ansible_template_vars

JINJA2_OVERRIDE = syntax.HEADER
_Names = Mapping[str, Any]


class Templar:
    def __init__(self, loader: DataLoader | None = None, variables: _Names | None = None) -> None:
        self._loader = loader or DataLoader()
        self._available_variables: _Names = {} if variables is None else variables
        self._overrides: dict[str, Any] = {}
        self._searchpath: list[str] | None = None
        self._environment: Any = None
        self._depth = 0

    @property
    def available_variables(self) -> _Names:
        return self._available_variables

    @available_variables.setter
    def available_variables(self, names: _Names) -> None:
        self._available_variables = names

    def set_available_variables(self, variables: _Names) -> None:
        self._available_variables = variables

    @property
    def basedir(self) -> str:
        return self._loader.get_basedir()

    @property
    def environment(self) -> Any:
        if self._environment is None:
            from wasible.templating import engine

            self._environment = engine.Environment(self, self._searchpath, **self._overrides)
        return self._environment

    def copy_with_new_env(
        self, environment_class: object = None, *, searchpath: Any = None, available_variables: _Names | None = None, **overrides: Any
    ) -> "Templar":
        twin = copy.copy(self)
        twin._environment, twin._overrides = None, {**self._overrides, **syntax.known(overrides)}
        if searchpath is not None:
            twin._searchpath = [searchpath] if isinstance(searchpath, str) else list(searchpath)
        elif self._environment is not None and self._environment.loader.has_searchpath():
            twin._searchpath = self._environment.loader.searchpath
        if available_variables is not None:
            twin._available_variables = available_variables
        return twin

    @contextlib.contextmanager
    def set_temporary_context(self, **changes: Any) -> Iterator[None]:
        before = self.__dict__
        self.__dict__ = self.copy_with_new_env(**changes).__dict__
        try:
            yield
        finally:
            self.__dict__ = before

    def is_possibly_template(self, data: object, overrides: _Names | None = None) -> bool:
        return isinstance(data, str) and syntax.has_markers(data, {**self._overrides, **(overrides or {})})

    def is_template(self, data: object) -> bool:
        if isinstance(data, Mapping):
            return any(map(self.is_template, [*data, *data.values()]))
        if isinstance(data, list | tuple):
            return any(map(self.is_template, data))
        return isinstance(data, str) and self.is_possibly_template(data) and trust.may_render(data)

    templatable = is_template

    def template(self, variable: Any, convert_bare: bool = False, *flags: bool, **how: Any) -> Any:
        """Renders the text in a value. The keywords are those of do_template."""
        how.update(zip(("preserve_trailing_newlines", "escape_backslashes", "fail_on_undefined"), flags, strict=False))
        if convert_bare is True and isinstance(variable, str) and not hasattr(variable, "__UNSAFE__") and not self.is_possibly_template(variable):
            if "|" in variable or variable.split(".")[0].split("[")[0] in self._available_variables:
                variable = trust.Trusted("{{" + variable + "}}")
        return self._walk(variable, {"convert_data": True, **how})

    def _walk(self, value: Any, how: dict[str, Any]) -> Any:
        if isinstance(value, str):
            return self.do_template(value, **how)
        if isinstance(value, variables.Unreadable):
            value.fail()
        if variables.is_undefined(value) and how.get("fail_on_undefined") is not False:
            raise AnsibleUndefinedVariable(value._undefined_message)
        if isinstance(value, variables.Variables | variables.HostVars):
            return value
        if isinstance(value, Mapping):
            return {key: item if key in (how.get("static_vars") or ()) else self._walk(item, how) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._walk(item, how) for item in value]
        return value

    def do_template(
        self,
        data: str,
        preserve_trailing_newlines: bool = True,
        escape_backslashes: bool = True,
        fail_on_undefined: bool | None = None,
        overrides: _Names | None = None,
        disable_lookups: bool = False,
        convert_data: bool = False,
        **_: object,
    ) -> Any:
        if not self.is_possibly_template(data, overrides) or not trust.may_render(data):
            return data
        from wasible.templating import engine

        try:
            with self._nested(data):
                how = engine.How(preserve_trailing_newlines, escape_backslashes, bool(convert_data), disable_lookups is True)
                return wire.as_data(engine.render(self, data, syntax.known(overrides or {}), how))
        except AnsibleUndefinedVariable:
            if fail_on_undefined is False:
                return data
            raise

    _do_template = do_template

    @contextlib.contextmanager
    def _nested(self, text: str) -> Iterator[None]:
        if self._depth > 30:
            raise AnsibleError(f"recursive loop detected in template string: {text}")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def _evaluate(self, expression: str, local_variables: _Names | None = None, escape_backslashes: bool = True) -> Any:
        """Returns the value of an expression, with its own type under any version."""
        from wasible.templating import engine

        if hasattr(expression, "__UNSAFE__"):
            raise AnsibleError("Encountered untrusted template or expression.")
        with self._nested(expression):
            return wire.as_data(engine.evaluate(self, expression, local_variables or {}, escape_backslashes))

    def _condition(self, conditional: object) -> Any:
        """Returns the value of a condition, whatever its type."""
        if isinstance(conditional, str):
            conditional = self.template(conditional)
        return self._evaluate(conditional, escape_backslashes=False) if isinstance(conditional, str) else conditional

    def _evaluate_conditional(self, conditional: str | bool) -> bool:
        if not isinstance(result := self._condition(conditional), bool):
            raise AnsibleError(f"Conditional result was of type {type(result).__name__!r}. Conditionals must have a boolean result.")
        return result

    def __getattr__(self, name: str) -> Any:
        """Plugins tell the versions apart by whether these exist."""
        if name in ("evaluate_expression", "resolve_variable_expression", "evaluate_conditional") and generation.is_new():
            return self._evaluate_conditional if name == "evaluate_conditional" else self._evaluate
        return object.__getattribute__(self, name)


def is_possibly_template(data: object, jinja_env: object = None) -> bool:
    return isinstance(data, str) and syntax.has_markers(data, {})


is_template = is_possibly_template


def _trust_as_template(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"Trust cannot be applied to {type(value).__name__!r}, only to text.")
    return trust.Trusted(value)


def _accepts_markers(function: Any) -> Any:
    function.accept_args_markers = True
    return function


def __getattr__(name: str) -> Any:
    if name == "AnsibleUndefined":
        from wasible.undefined import AnsibleUndefined

        return AnsibleUndefined
    if name in ("AnsibleEnvironment", "AnsibleNativeEnvironment"):
        from wasible.templating import engine

        return engine.Environment
    since_2_19 = {
        "trust_as_template": _trust_as_template,
        "is_trusted_as_template": lambda value: isinstance(value, str) and trust.may_render(value),
        "accept_args_markers": _accepts_markers,
        "accept_lazy_markers": lambda function: function,  # undefined values inside lists and dicts always pass
    }
    if name not in since_2_19 or not generation.is_new():
        raise AttributeError(f"module 'ansible.template' has no attribute '{name}'")
    trust.is_known |= name == "trust_as_template"
    return since_2_19[name]
