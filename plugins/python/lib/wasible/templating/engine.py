"""Sets the project's jinja2 up as Ansible does."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator, Mapping, MappingView
from typing import Any, NamedTuple

import jinja2
from ansible.errors import AnsibleError, AnsibleTemplateError, AnsibleTemplateSyntaxError, AnsibleUndefinedVariable
from jinja2 import nativetypes, nodes

from wasible import generation, host, plugin, variables
from wasible.templating import functions, lookups, syntax
from wasible.undefined import AnsibleUndefined

# A context holds its templar under a name that no template can spell. An include copies it, and so need not copy every variable.
_TEMPLAR = "the templar"
# Before 2.19 the output of these is never read as a list or a dict.
_TEXT_FILTERS = ("string", "to_json", "to_nice_json", "to_yaml", "to_nice_yaml", "ppretty", "json")


class How(NamedTuple):
    preserve_trailing_newlines: bool
    escape_backslashes: bool
    convert_data: bool
    disable_lookups: bool


class _Context(jinja2.runtime.Context):  # type: ignore[misc]
    def resolve_or_missing(self, key: str) -> Any:
        found, templar = super().resolve_or_missing(key), self.parent.get(_TEMPLAR)
        is_local = found is not jinja2.runtime.missing and found is not self.environment.globals.get(key, jinja2.runtime.missing)
        if is_local or templar is None or key not in templar.available_variables:
            return found
        try:
            return templar.template(templar.available_variables[key])
        except AnsibleUndefinedVariable as error:
            return variables.undefined(str(error))


def _settled(value: Any) -> Any:
    """Makes lists of iterators, and fails on anything undefined."""
    if variables.is_undefined(value):
        value._fail_with_undefined_error()
    if isinstance(value, dict):
        return {key: _settled(item) for key, item in value.items()}
    if isinstance(value, list | Iterator | MappingView | range):
        return [_settled(item) for item in value]  # type: ignore[union-attr]
    return value


@jinja2.pass_context  # type: ignore[untyped-decorator]
def _finalize(context: object, value: Any) -> Any:
    """Taking the context keeps jinja2 from turning constants into text while it compiles."""
    return _settled(value)


def _join(parts: Iterable[Any]) -> str:
    return "".join("" if part is None else str(part) for part in parts)


class _Loader(jinja2.FileSystemLoader):  # type: ignore[misc]
    def __init__(self, templar: Any, searchpath: list[str] | None) -> None:
        super().__init__(searchpath or [])
        self._templar = templar
        if searchpath is None and templar is not None:
            del self.searchpath

    def has_searchpath(self) -> bool:
        return "searchpath" in self.__dict__

    @functools.cached_property
    def searchpath(self) -> list[str]:
        """The default is a variable, which a plugin that includes nothing need not be granted."""
        return [self._templar.basedir]

    def get_source(self, environment: Any, template: str) -> Any:
        source, path, _ = super().get_source(environment, template)
        return source, path, lambda: False  # the search path may change


class Environment(jinja2.Environment):  # type: ignore[misc]
    context_class = _Context
    code_generator_class = nativetypes.NativeCodeGenerator
    concat = staticmethod(_join)

    def __init__(self, templar: Any = None, searchpath: list[str] | None = None, **settings: Any) -> None:
        has_settings = templar is not None and not plugin.is_function()
        extensions = host.batch({"op": "setting", "name": "DEFAULT_JINJA2_EXTENSIONS"})[0].get("value") if has_settings else None
        if isinstance(extensions, str):
            extensions = extensions.replace(",", " ").split()
        ours = {"trim_blocks": True, "undefined": AnsibleUndefined, "finalize": _finalize, "optimized": False, "extensions": extensions or ()}
        super().__init__(**{**ours, "loader": _Loader(templar, searchpath), **settings})
        self.filters: Any = functions.Functions("filter", self.filters)
        self.tests: Any = functions.Functions("test", self.tests)
        self.globals.update(now=functions.now, undef=functions.undef)
        if templar is not None:
            self.globals.update(lookups.for_templates(templar))
        self._templar = templar

    def new_context(self) -> Any:
        return self.context_class(self, {**self.globals, _TEMPLAR: self._templar}, None, {})


def _with_plain_backslashes(environment: Any, text: str) -> str:
    """In the strings of a {{ }} a backslash stands for itself, since YAML has had its turn at it."""
    if "\\" not in text:
        return text
    output, is_inside, rest = [], False, 0
    for _, token, piece in environment.lex(text):
        is_inside = token == "variable_begin" or is_inside and token != "variable_end"
        if (at := text.find(piece, rest)) >= 0:
            output += [text[rest:at], piece.replace("\\", "\\\\") if is_inside and token == "string" else piece]
            rest = at + len(piece)
    return "".join(output) + text[rest:]


@functools.lru_cache(maxsize=256)
def _compiled(environment: Any, lexer: object, source: str, escape_backslashes: bool) -> tuple[Any, Any]:
    """Returns the tree and the template. An inventory runs the same few for each host. The lexer stands for the syntax, which may change."""
    tree = environment.parse(_with_plain_backslashes(environment, source) if escape_backslashes else source)
    return tree, environment.from_string(tree)


def _run(templar: Any, template: Any, names: Mapping[str, Any]) -> list[Any]:
    return list(template.root_render_func(template.new_context({_TEMPLAR: templar, **names})))


def _in_ansibles_words(function: Any) -> Any:
    @functools.wraps(function)
    def call(templar: Any, text: str, *more: Any) -> Any:
        try:
            return function(templar, text, *more)
        except jinja2.UndefinedError as error:
            raise AnsibleUndefinedVariable(str(error)) from None
        except jinja2.TemplateSyntaxError as error:
            raise AnsibleTemplateSyntaxError(f"template error while templating string: {error}. String: {text}") from None
        except jinja2.TemplateNotFound as error:
            raise AnsibleTemplateError(f"the template {error.name} was not found") from None
        except (TypeError, ValueError, ArithmeticError, jinja2.TemplateError) as error:
            if isinstance(error, AnsibleError):
                raise
            if "AnsibleUndefined" in str(error):
                raise AnsibleUndefinedVariable(f"Unable to look up a name or access an attribute in template string ({text}): {error}") from None
            raise AnsibleTemplateError(f"Unexpected templating error occurred on ({text}): {error}") from None

    return call


def _is_lone_name(text: str) -> bool:
    return re.fullmatch(r"\{\{\s*(?!\d|[Nn]one\b)\w+\s*\}\}\n?", text) is not None


def _ends_in_text_filter(tree: Any) -> bool:
    outputs = [node for output in tree.find_all(nodes.Output) for node in output.nodes]
    return len(outputs) == 1 and isinstance(outputs[0], nodes.Filter) and outputs[0].name.rpartition(".")[2] in _TEXT_FILTERS


def _old_value(text: str, tree: Any, parts: list[Any], convert_data: bool) -> Any:
    """Before 2.19 a template gives text, which is then read as a list, a dict or a bool if it looks like one."""
    if convert_data and _is_lone_name(text) and (parts[0] is None or isinstance(parts[0], int | float)):
        return parts[0]
    output = _join(parts)
    if convert_data and (output.startswith(("[", "{")) or output in ("True", "False")) and not _ends_in_text_filter(tree):
        try:
            return ast.literal_eval(output)
        except (ValueError, SyntaxError, TypeError):
            pass
    return output


def _keeps_types() -> bool:
    return generation.is_new() or bool(host.batch({"op": "setting", "name": "DEFAULT_JINJA2_NATIVE"})[0].get("value"))


@_in_ansibles_words
def render(templar: Any, text: str, overrides: dict[str, Any], how: How) -> Any:
    header, source = syntax.split_header(text)
    environment = templar.environment.overlay(**{**overrides, **header}) if overrides or header else templar.environment
    tree, template = _compiled(environment, environment.lexer, source, how.escape_backslashes)
    parts = _run(templar, template, lookups.DISABLED if how.disable_lookups else {})
    if _keeps_types():
        value = None if not parts else parts[0] if len(parts) == 1 else _join(parts)
    else:
        value = _old_value(source, tree, parts, how.convert_data)
    if not isinstance(value, str):
        return value
    lost = _final_newlines(source) - _final_newlines(value) if how.preserve_trailing_newlines else 0
    return str.__str__(value) + environment.newline_sequence * lost


def _final_newlines(text: str) -> int:
    return len(text) - len(text.rstrip("\n"))


@_in_ansibles_words
def evaluate(templar: Any, expression: str, names: Mapping[str, Any], escape_backslashes: bool) -> Any:
    environment = templar.environment
    source = f"{environment.variable_start_string} {expression} {environment.variable_end_string}"
    parts = _run(templar, _compiled(environment, environment.lexer, source, escape_backslashes)[1], names)
    if len(parts) != 1:
        raise AnsibleTemplateSyntaxError(f"Syntax error in expression: {expression}")
    return parts[0]


Environment().parse("{{ a }}")  # so that an image has the lexer, whose patterns are slow to compile
