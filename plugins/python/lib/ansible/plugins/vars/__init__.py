"""The base class of vars plugins."""

import os
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.plugins import AnsiblePlugin
from ansible.utils.display import Display

display = Display()


class BaseVarsPlugin(AnsiblePlugin):
    is_stateless = False
    _display = display

    def get_vars(self, loader: DataLoader, path: str, entities: Any) -> Any:
        self._basedir = path if os.path.isdir(path) else os.path.dirname(path)
