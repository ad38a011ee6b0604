"""Reads YAML through PyYAML."""

from typing import Any

import yaml

from wasible import wire


class AnsibleLoader(yaml.SafeLoader):  # type: ignore[misc]
    def __init__(self, stream: Any, file_name: str | None = None, vault_secrets: object = None) -> None:
        super().__init__(stream)


AnsibleLoader.add_constructor("!unsafe", lambda loader, node: wire.Data(loader.construct_scalar(node)))
