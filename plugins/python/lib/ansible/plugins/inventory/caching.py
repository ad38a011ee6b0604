"""An inventory plugin's cache. It lasts for one reading of one source, since such a plugin writes no files."""

import zlib
from typing import Any

from ansible.utils.display import Display


class _Cache(dict[str, Any]):
    """The methods that would write it out have nothing to do, and load_cache_plugin has said so."""

    def set(self, key: str, value: Any) -> None:
        self[key] = value

    def flush(self) -> None:
        self.clear()

    def update_cache_if_changed(self) -> None:
        pass

    set_cache = load_whole_cache = update_cache_if_changed


class Cacheable:
    NAME: str
    get_option: Any

    @property
    def _cache(self) -> Any:
        return self.__dict__.setdefault("_cache", _Cache())

    @_cache.setter
    def _cache(self, replacement: Any) -> None:
        self.__dict__["_cache"] = replacement

    @property
    def cache(self) -> Any:
        return self._cache

    def load_cache_plugin(self) -> None:
        name = self.get_option("cache_plugin")
        if name and self.get_option("cache") and name.rpartition(".")[2] != "memory":
            Display().warning(
                f"The {name} cache of the inventory plugin {self.NAME} is neither read nor written in the sandbox, so each run asks its source. "
                "To keep the hosts between runs, save them with: ansible-inventory --list --yaml --output FILE"
            )

    def _get_cache_prefix(self, path: str) -> str:
        return f"{zlib.crc32(path.encode(errors='surrogateescape')):08x}"

    def get_cache_key(self, path: str) -> str:
        return f"{self.NAME}_{self._get_cache_prefix(path)}"

    def clear_cache(self) -> None:
        self._cache.clear()

    def update_cache_if_changed(self) -> None:
        """See _Cache."""

    set_cache_plugin = update_cache_if_changed
