"""Ansible's settings, each asked of the host when it is used, and its fixed values."""

import re
import string
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleUndefinedConfigEntry
from wasible import host, plugin

LOCALHOST = ("127.0.0.1", "localhost", "::1")
BOOL_TRUE = frozenset(("y", "yes", "on", "1", "true", "t", 1))
DEFAULT_PASSWORD_CHARS = string.ascii_letters + string.digits + ".,:-_"
DEFAULT_BECOME_PASS = DEFAULT_REMOTE_PASS = DEFAULT_SUBSET = None
INVALID_VARIABLE_NAMES = re.compile(r"^\d|\W")
INTERNAL_RESULT_KEYS = ("add_host", "add_group")


def _in_all_spellings(*names: str) -> tuple[str, ...]:
    return tuple(prefix + name for name in names for prefix in ("", "ansible.builtin.", "ansible.legacy."))


MODULE_NO_JSON = _in_all_spellings("command", "shell", "raw", "win_command", "win_shell")
MODULE_REQUIRE_ARGS = MODULE_NO_JSON + _in_all_spellings("script")
_ACTION_DEBUG = _in_all_spellings("debug")
_ACTION_META = _in_all_spellings("meta")
_ACTION_SETUP = _in_all_spellings("setup")
_ACTION_SET_FACT = _in_all_spellings("set_fact")
_ACTION_INCLUDE_VARS = _in_all_spellings("include_vars")
_ACTION_ALL_INCLUDES = _in_all_spellings("include_tasks", "include_role")

# Settings of what wasible does not have. Plugins read them all the same.
_DEFAULTS = {
    "PERSISTENT_COMMAND_TIMEOUT": 30,
    "PERSISTENT_CONNECT_TIMEOUT": 30,
    "COLOR_INCLUDED": "cyan",
    "SHOW_TASK_PATH_ON_FAILURE": False,
}


def __getattr__(name: str) -> Any:
    if not name.isupper():
        raise AttributeError(f"module 'ansible.constants' has no attribute '{name}'")
    if name == "DEFAULT_LOCAL_TMP" and host.touch() and plugin.header()["kind"] == "action":
        import tempfile

        return tempfile.gettempdir()
    result = host.batch({"op": "setting", "name": name})[0]
    if host.phase is host.Phase.DESCRIBING:
        return _DEFAULTS.get(name)
    if result.get("error", {}).get("code") != "not_found":
        return host.checked(result).get("value")
    if name in _DEFAULTS:
        return _DEFAULTS[name]
    raise AttributeError(f"wasible has no setting {name} in ansible.constants")


class _Config:
    @property
    def DEPRECATED(self) -> list[tuple[str, Any]]:
        from wasible import options

        return options.deprecated

    def get_config_value(
        self, config: str, cfile: object = None, plugin_type: str | None = None, plugin_name: str | None = None, **given: Any
    ) -> Any:
        if plugin_type is None:
            try:
                return __getattr__(config)
            except AttributeError as error:
                raise AnsibleUndefinedConfigEntry(str(error)) from None
        from wasible import options

        definitions = self.get_configuration_definitions(plugin_type, plugin_name)
        if config not in definitions:
            raise AnsibleUndefinedConfigEntry(f"the {plugin_type} plugin {plugin_name} has no option {config}")
        sources = options.Sources(given.get("direct") or {}, given.get("variables") or {}, given.get("keys") or {})
        return options.find(plugin_type, str(plugin_name), config, definitions[config], sources).value

    def get_configuration_definitions(self, plugin_type: str | None = None, name: str | None = None, **_: object) -> Mapping[str, Any]:
        header = plugin.header()
        if plugin_type != header["kind"] or str(name).rpartition(".")[2] != header["name"].rpartition(".")[2]:
            raise host.Unsupported(f"Reading the options of the {plugin_type} plugin {name}", "Pass the value to the plugin as an option")
        return header.get("options") or {}


config = _Config()
