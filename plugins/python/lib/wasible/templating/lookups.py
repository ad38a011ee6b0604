"""lookup() and query() in a plugin's templates."""

from collections.abc import Callable
from typing import Any, NoReturn

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible.plugins.loader import lookup_loader
from ansible.utils.display import Display

from wasible import wire


def _disabled(name: str, *_: object, **__: object) -> NoReturn:
    raise AnsibleError(f"The lookup `{name}` was found, however lookups were disabled from templating")


DISABLED = dict.fromkeys(("lookup", "query", "q"), _disabled)


def _as_one(values: Any) -> Any:
    if not values or not isinstance(values, list):
        return values
    if all(isinstance(value, str) for value in values):
        return ",".join(values)
    return values[0] if len(values) == 1 else values


def for_templates(templar: Any) -> dict[str, Callable[..., Any]]:
    def lookup(name: str, /, *terms: Any, wantlist: bool = False, errors: str = "strict", allow_unsafe: bool = False, **options: Any) -> Any:
        plugin = lookup_loader.get(name, loader=templar._loader, templar=templar)
        try:
            values = plugin.run(templar.template(list(terms)), variables=templar.available_variables, **options)
        except AnsibleError as error:
            if errors not in ("warn", "ignore") or isinstance(error, AnsibleUndefinedVariable):
                raise
            if errors == "warn":
                Display().warning(f"Lookup failed but the error is being ignored: {error}")
            return [] if wantlist else None
        return wire.as_data(values if wantlist else _as_one(values))

    def query(name: str, /, *terms: Any, **options: Any) -> Any:
        return lookup(name, *terms, **{**options, "wantlist": True})

    return {"lookup": lookup, "query": query, "q": query}
