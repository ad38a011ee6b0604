"""The base classes of plugins."""

import abc
import sys
from collections.abc import Mapping
from typing import Any

from ansible.utils.display import Display
from wasible import documentation, host, options, plugin

display = Display()


def get_plugin_class(obj: object) -> str:
    return (obj if isinstance(obj, str) else type(obj).__name__).lower().replace("module", "")


class AnsiblePlugin(abc.ABC):  # noqa: B024
    """A plugin with the options of its DOCUMENTATION. Many subclasses never call __init__, so nothing rests on it."""

    allow_extras = False

    def __init__(self) -> None:  # noqa: B027
        pass

    def __getattr__(self, name: str) -> Any:
        """Gives what Ansible's loader would have set."""
        value: Any
        if name in ("_options", "_origins"):
            value = {}
        elif name in ("_load_name", "ansible_name"):
            value = plugin.header()["name"]
        elif name in ("_redirected_names", "ansible_aliases"):
            value = [self._load_name]
        elif name == "_original_path":
            value = sys.modules[type(self).__module__].__file__
        else:
            return object.__getattribute__(self, name)
        setattr(self, name, value)
        return value

    @property
    def plugin_type(self) -> str:
        return get_plugin_class(self)

    @property
    def option_definitions(self) -> dict[str, Any]:
        """They are those of the plugin that runs, unless the class is of another that it has imported."""
        if self.__dict__.get("_defs") is None:
            header, module = plugin.header(), sys.modules.get(type(self).__module__)
            is_other = module is not None and module.__name__ != header["import"] and hasattr(module, "DOCUMENTATION")
            source = documentation.read(module) if module and (is_other or "options" not in header) else header
            self._defs: dict[str, Any] = source.get("options") or {}
        return self._defs

    def matches_name(self, possible_names: list[str]) -> bool:
        return any(name.removeprefix("ansible.legacy.").removeprefix("ansible.builtin.") in self.ansible_aliases for name in possible_names)

    def _find_option(self, name: str, sources: options.Sources) -> None:
        found = options.find(self.plugin_type, self._load_name, name, self.option_definitions[name] or {}, sources)
        self._options[name], self._origins[name] = found

    def set_options(
        self, task_keys: Mapping[str, Any] | None = None, var_options: Mapping[str, Any] | None = None, direct: Mapping[str, Any] | None = None
    ) -> None:
        self._sources = options.Sources(direct or {}, var_options or {}, task_keys or {})
        self._options: dict[str, Any] = {}
        for name in self.option_definitions:
            try:
                self._find_option(name, self._sources)
            except host.HostError as error:
                if error.code != "refused":  # get_option will raise that, if the option is used at all
                    raise
        if self.allow_extras and var_options and "_extras" in var_options:
            self._options["_extras"] = var_options["_extras"]

    def get_option_and_origin(self, option: str, hostvars: Mapping[str, Any] | None = None) -> tuple[Any, str]:
        if option not in self._options:
            if option not in self.option_definitions:
                raise KeyError(f"Requested entry (plugin_type: {self.plugin_type} plugin: {self._load_name} setting: {option} ) was not defined")
            self._find_option(option, self.__dict__.get("_sources") or options.Sources({}, hostvars or {}, {}))
        return self._options[option], self._origins.get(option, "Direct")

    def get_option(self, option: str, hostvars: Mapping[str, Any] | None = None) -> Any:
        return self.get_option_and_origin(option, hostvars)[0]

    def get_options(self, hostvars: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return {name: self.get_option(name, hostvars) for name in self.option_definitions}

    def set_option(self, option: str, value: Any) -> None:
        if option in self.option_definitions and value is not None:
            self._find_option(option, options.Sources({option: value}, {}, {}))
        else:
            self._options[option], self._origins[option] = value, "Direct"

    def has_option(self, option: str) -> bool:
        return option in self._options or option in self.option_definitions
