"""One module for each kind of plugin."""

import importlib
from typing import Any, Protocol, cast


class Kind(Protocol):
    ON_CONTROLLER: bool

    def describe(self) -> dict[str, Any]:
        """Loads the plugin, and returns its "functions" or "traits". What this imports goes into the plugin's image."""

    def run(self, request: dict[str, Any]) -> object:
        """Returns the value of the response."""


def load(kind: str) -> Kind:
    return cast(Kind, importlib.import_module("wasible.kinds." + ("function" if kind in ("filter", "test") else kind)))
