"""Which ansible-core a plugin is told that it runs under. Templates changed with 2.19, and plugins have code for both sides."""

import functools

import _boot

from wasible import host, plugin


@functools.cache
def _installed() -> str:
    return _boot.ask("version", "ansible-core").decode()


def version() -> str:
    """It is that of the module_utils which the plugin gets, or else the one that playbooks are told."""
    if _installed():
        return _installed()
    host.touch()
    return str(plugin.header().get("ansible_version", "2.17.0"))  # a plugin that is only described is told none


def is_new() -> bool:
    return [int(part) for part in version().split(".")[:2] if part.isdigit()] >= [2, 19]
