"""The filters and tests of a template: the host's, then the few of Ansible's that the host has as no plugin, then jinja2's."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import jinja2
from ansible.errors import AnsibleUndefinedVariable
from ansible.plugins.filter import core

from wasible import generation, variables
from wasible.templating import calls

Function = Callable[..., Any]


@jinja2.pass_environment  # type: ignore[untyped-decorator]
def _groupby(environment: Any, *args: Any, **options: Any) -> list[tuple[Any, ...]]:
    return [tuple(group) for group in jinja2.filters.FILTERS["groupby"](environment, *args, **options)]


@jinja2.pass_environment  # type: ignore[untyped-decorator]
def _extract(environment: Any, item: Any, container: Any, morekeys: Any = None) -> Any:
    keys = [] if morekeys is None else morekeys if isinstance(morekeys, list) else [morekeys]
    return functools.reduce(environment.getitem, [item, *keys], container)


_OWN: dict[str, dict[str, Function]] = {
    "filter": {"mandatory": core.mandatory, "extract": _extract, "type_debug": core.type_debug, "groupby": _groupby},
    "test": {},
}


def _giving_lists(function: Function) -> Function:
    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        value = function(*args, **options)
        return list(value) if isinstance(value, Iterator) else value

    return call


def _passing_undefined(function: Function) -> Function:
    """From 2.19 a filter of an undefined value is undefined, so that a later `default` still applies."""

    def call(*args: Any, **options: Any) -> Any:
        try:
            return function(*args, **options)
        except AnsibleUndefinedVariable as error:
            return variables.undefined(str(error))

    return call


class Functions(dict[str, Function]):
    """Holds those that have been asked for, and any that the plugin adds."""

    def __init__(self, kind: str, jinjas: Mapping[str, Function]) -> None:
        self._kind, self._jinjas = kind, jinjas

    def __missing__(self, name: str) -> Function:
        short = name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")
        if calls.exists(self._kind, name):
            function = calls.function(self._kind, name)
            self[name] = _passing_undefined(function) if self._kind == "filter" and generation.is_new() else function
        else:
            self[name] = _OWN[self._kind].get(short) or _giving_lists(self._jinjas[short])
        return self[name]

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def __contains__(self, name: Any) -> bool:
        return self.get(name) is not None


def undef(hint: str | None = None) -> Any:
    return variables.undefined(hint or "Mandatory variable has not been overridden")


def now(utc: bool = False, fmt: str | None = None) -> Any:
    import datetime

    moment = datetime.datetime.now(datetime.UTC).replace(tzinfo=None) if utc else datetime.datetime.now()
    return moment.strftime(fmt) if fmt else moment
