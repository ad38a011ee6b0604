"""The base class of lookups."""

import abc
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ansible.errors import AnsibleFileNotFound
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import AnsiblePlugin
from ansible.template import Templar
from ansible.utils.display import Display

display = Display()


class LookupBase(AnsiblePlugin):
    _display = display

    def __init__(self, loader: DataLoader | None = None, templar: Templar | None = None, **kwargs: Any) -> None:
        self._loader = loader or DataLoader()
        self._templar = templar or Templar(self._loader)

    @abc.abstractmethod
    def run(self, terms: Any, variables: Mapping[str, Any] | None = None, **kwargs: Any) -> list[Any]: ...

    def get_basedir(self, variables: Mapping[str, Any]) -> str:
        return variables.get("role_path") or self._loader.get_basedir()

    def _search_path(self, variables: Mapping[str, Any]) -> list[str]:
        return variables.get("ansible_search_path") or [self.get_basedir(variables)]

    def find_file_in_search_path(self, myvars: Mapping[str, Any], subdir: str, needle: str, ignore_missing: bool = False) -> str | None:
        try:
            return self._loader.path_dwim_relative_stack(self._search_path(myvars or {}), subdir, os.fspath(needle))
        except AnsibleFileNotFound:
            if not ignore_missing:
                display.warning(f"Unable to find '{needle}' in expected paths (use -vvvvv to see paths)")
            return None

    @staticmethod
    def _flatten(terms: Iterable[Any]) -> list[Any]:
        return [item for term in terms for item in (term if isinstance(term, list | tuple) else [term])]

    @staticmethod
    def _combine(a: Iterable[Any], b: Iterable[Any]) -> list[list[Any]]:
        return [LookupBase._flatten([first, second]) for first in a for second in b]

    @staticmethod
    def _flatten_hash_to_list(terms: Mapping[Any, Any]) -> list[dict[str, Any]]:
        return [{"key": key, "value": value} for key, value in terms.items()]

    def _deprecate_inline_kv(self) -> None:
        """Ansible says nothing here either."""
