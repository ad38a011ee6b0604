"""Reads JSON or YAML."""

from typing import Any

from ansible.parsing.dataloader import DataLoader


def from_yaml(data: str, file_name: str = "<string>", show_content: bool = True, vault_secrets: object = None, json_only: bool = False) -> Any:
    return DataLoader().load(data, file_name, json_only=json_only)
