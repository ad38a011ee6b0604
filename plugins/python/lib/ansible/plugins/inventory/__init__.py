"""The base classes of inventory plugins."""

import os
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError as AnsibleError
from ansible.errors import AnsibleParserError as AnsibleParserError
from ansible.inventory.data import InventoryData
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import AnsiblePlugin
from ansible.plugins.inventory.caching import Cacheable as Cacheable
from ansible.plugins.inventory.constructing import Constructable as Constructable
from ansible.plugins.inventory.constructing import to_safe_group_name as to_safe_group_name
from ansible.plugins.inventory.ranges import detect_range as detect_range
from ansible.plugins.inventory.ranges import expand_hostname_range as expand_hostname_range
from ansible.plugins.inventory.ranges import split_port
from ansible.template import Templar
from ansible.utils.display import Display
from wasible import inventory as hosts_inventory

display = Display()


class BaseInventoryPlugin(AnsiblePlugin):
    TYPE = "generator"
    NAME: str
    _sanitize_group_name = staticmethod(to_safe_group_name)

    display = display
    inventory: InventoryData = None  # type: ignore[assignment]
    loader: DataLoader
    templar: Templar
    has_foreign_source = False  # the file has turned out to be no configuration of this plugin

    def verify_file(self, path: str) -> bool:
        return os.path.exists(path) and os.access(path, os.R_OK)

    def parse(self, inventory: InventoryData, loader: DataLoader, path: str, cache: bool = True) -> None:
        self.inventory, self.loader, self.templar = inventory, loader, Templar(loader=loader)

    def __getattr__(self, name: str) -> Any:
        if name != "_vars":
            return super().__getattr__(name)
        self._vars = hosts_inventory.read_vars("")
        return self._vars

    def _read_config_data(self, path: str) -> dict[str, Any]:
        self.has_foreign_source = True
        config = self.loader.load_from_file(path, trusted_as_template=True)
        if not isinstance(config, dict) or not config:
            raise AnsibleParserError(f"{path} is no dictionary of settings")
        own_names = {name.rpartition(".")[2] for name in (self._load_name, getattr(self, "NAME", ""))}
        if str(config.get("plugin")).rpartition(".")[2] not in own_names:
            raise AnsibleParserError(f"Incorrect plugin name in file: {config.get('plugin', 'none found')}")
        self.has_foreign_source = False
        self.set_options(direct=config, var_options=self._vars)
        if isinstance(self, Cacheable) and "cache" in self._options and self.get_option("cache"):
            self.load_cache_plugin()
        return config

    def _consume_options(self, data: dict[str, Any]) -> None:
        for name in [name for name in self._options if name in data]:
            self._options[name] = data.pop(name)

    def _populate_host_vars(self, hosts: list[str], variables: Mapping[str, Any], group: str | None = None, port: int | None = None) -> None:
        if not isinstance(variables, Mapping):
            raise AnsibleParserError(f"Invalid data from file, expected dictionary and got:\n\n{variables}")
        for host in hosts:
            self.inventory.add_host(host, group=group, port=port)
            for name, value in variables.items():
                self.inventory.set_variable(host, name, value)

    def _expand_hostpattern(self, hostpattern: str) -> tuple[list[str], int | None]:
        pattern, port = split_port(hostpattern)
        return expand_hostname_range(pattern), port


class BaseFileInventoryPlugin(BaseInventoryPlugin):
    TYPE = "storage"
