"""The undefined value. Importing this imports jinja2."""

from typing import Any

from jinja2 import StrictUndefined


class AnsibleUndefined(StrictUndefined):  # type: ignore[misc]
    """Its attributes and items are undefined too, so that `a.b.c | default(1)` works."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __getitem__(self, key: object) -> Any:
        return self

    def __repr__(self) -> str:
        return "AnsibleUndefined"
