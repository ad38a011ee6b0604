"""A lookup's terms as a list."""

from collections.abc import Iterable
from typing import Any


def listify_lookup_plugin_terms(
    terms: Any, templar: Any = None, loader: object = None, fail_on_undefined: bool = True, convert_bare: bool = False
) -> Any:
    terms = terms.strip() if type(terms) is str else terms
    if templar is not None:
        terms = templar.template(terms, convert_bare=convert_bare, fail_on_undefined=fail_on_undefined)
    return terms if isinstance(terms, Iterable) and not isinstance(terms, str) else [terms]
