"""Reads the project's files, and opens its vaults."""

import json
import os
from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleFileNotFound, AnsibleParserError
from ansible.parsing.quoting import unquote
from wasible import host, trust, wire

_VAULT = b"$ANSIBLE_VAULT"
_EXTENSIONS = ("", ".yml", ".yaml", ".json")


def _role_of(path: str) -> str | None:
    """Returns the role whose tasks folder a path is."""
    return os.path.dirname(path) if os.path.basename(path) == "tasks" else None


class DataLoader:
    def __init__(self) -> None:
        self._base: str | None = None
        self._opened_vaults: set[str] = set()

    def get_basedir(self) -> str:
        if self._base is None:
            result = host.batch({"op": "var", "name": "playbook_dir"})[0]
            is_outside_play = result.get("error", {}).get("code") == "not_found"
            self._base = os.getcwd() if is_outside_play else str(host.checked(result)["value"])
        return self._base

    def set_basedir(self, basedir: str | None) -> None:
        if basedir is not None:
            self._base = os.path.abspath(os.fsdecode(basedir))

    _basedir = property(get_basedir, set_basedir)

    def load(self, data: str | bytes, file_name: str = "<string>", show_content: bool = True, json_only: bool = False) -> Any:
        text = os.fsdecode(data)
        try:
            return json.loads(text)
        except ValueError as error:
            if json_only:
                raise AnsibleParserError(f"{file_name} is not JSON: {error}") from None
        try:
            return host.load_yaml(text)
        except ValueError as error:
            raise AnsibleParserError(f"{file_name} is neither JSON nor YAML: {error}") from None

    def load_from_file(
        self, file_name: str, cache: object = "all", unsafe: bool = False, json_only: bool = False, trusted_as_template: bool = False
    ) -> Any:
        path = self.path_dwim(file_name)
        result = host.batch({"op": "load", "path": path})[0]
        if json_only or "error" in result and (result["error"]["code"] == "refused" or not os.path.isfile(path)):
            value = self.load(self._get_file_contents(path)[0], path, json_only=json_only)
        elif "error" in result:
            raise AnsibleParserError(result["error"]["message"])
        else:
            value = result.get("value")
        return trust.mark(value) if trusted_as_template else value

    def _get_file_contents(self, file_name: str) -> tuple[bytes, bool]:
        """Returns the content, and whether it may be shown."""
        if not file_name or not isinstance(file_name, str | bytes):
            raise AnsibleParserError(f"Invalid filename: '{file_name}'")
        path = self.path_dwim(file_name)
        try:
            with open(path, "rb") as file:
                data = file.read()
        except FileNotFoundError:
            raise AnsibleFileNotFound("Unable to retrieve file contents", file_name=path) from None
        except OSError as error:
            raise AnsibleParserError(f"an error occurred while trying to read the file '{path}': {error}") from None
        if not data.startswith(_VAULT):
            return data, True
        return wire.as_bytes(host.call("load", path=path, raw=True).get("data")), False

    def get_text_file_contents(self, file_name: str, encoding: str | None = None) -> str:
        return self._get_file_contents(file_name)[0].decode(encoding or "utf-8", errors="surrogateescape")

    def get_real_file(self, file_path: str, decrypt: bool = True) -> str:
        """A vault is opened into a temporary file."""
        path = self.path_dwim(file_path)
        if not os.path.isfile(path):
            raise AnsibleFileNotFound(file_name=file_path)
        data, is_plain = self._get_file_contents(path) if decrypt else (b"", True)
        if is_plain:
            return path
        import tempfile

        with tempfile.NamedTemporaryFile(delete=False) as file:
            file.write(data)
        self._opened_vaults.add(file.name)
        return file.name

    def cleanup_tmp_file(self, file_path: str) -> None:
        if file_path in self._opened_vaults:
            self._opened_vaults.remove(file_path)
            os.unlink(file_path)

    def cleanup_all_tmp_files(self) -> None:
        for path in list(self._opened_vaults):
            self.cleanup_tmp_file(path)

    def path_exists(self, path: str) -> bool:
        return os.path.exists(self.path_dwim(path))

    def is_file(self, path: str) -> bool:
        return path == os.devnull or os.path.isfile(self.path_dwim(path))

    def is_directory(self, path: str) -> bool:
        return os.path.isdir(self.path_dwim(path))

    def is_executable(self, path: str) -> bool:
        return bool(os.stat(self.path_dwim(path)).st_mode & 0o111)

    def list_directory(self, path: str) -> list[str]:
        return os.listdir(self.path_dwim(path))

    def path_dwim(self, given: str | bytes) -> str:
        path = os.path.expanduser(unquote(os.fsdecode(given)))
        return os.path.normpath(path if os.path.isabs(path) else os.path.join(self.get_basedir(), path))

    def _candidates(self, paths: list[str], dirname: str, source: str) -> Iterator[str]:
        if source.startswith(("~", "/")):
            yield self.path_dwim(source)
            return
        for folder in map(self.path_dwim, [*paths, self.get_basedir()]):
            if role := _role_of(folder):
                yield os.path.join(role, dirname, source)
            if source.split("/")[0] != dirname:
                yield os.path.join(folder, dirname, source)
            yield os.path.join(folder, source)

    def path_dwim_relative(self, path: str, dirname: str, source: str, is_role: bool = False) -> str:
        """Returns the last place that it has tried if the file is in none."""
        candidates = [os.path.normpath(candidate) for candidate in self._candidates([path], dirname, os.fsdecode(source))]
        return next(filter(os.path.exists, candidates), candidates[-1])

    def path_dwim_relative_stack(self, paths: list[str], dirname: str, source: str, is_role: bool = False) -> str:
        candidates = list(self._candidates(paths, dirname, os.fsdecode(source))) if source is not None else []
        if (found := next(filter(os.path.exists, dict.fromkeys(candidates)), None)) is None:
            raise AnsibleFileNotFound(file_name=source, paths=candidates)
        return found

    def find_vars_files(self, path: str, name: str, extensions: list[str] | None = None, allow_dir: bool = True) -> list[str]:
        """Returns the first of NAME, NAME.yml and so on, or the files below it if it is a folder."""
        endings = _EXTENSIONS if extensions is None else [e if not e or "." in e else f".{e}" for e in extensions]
        for ending in endings:
            candidate = os.path.join(os.fsdecode(path), name + ending)
            if self.is_directory(candidate):
                if allow_dir:
                    return list(self._files_below(candidate, tuple(endings)))
            elif self.path_exists(candidate):
                return [candidate]
        return []

    def _files_below(self, folder: str, endings: tuple[str, ...]) -> Iterator[str]:
        for name in sorted(self.list_directory(folder)):
            path, ending = os.path.join(folder, name), os.path.splitext(name)[1]
            if name.startswith(".") or name.endswith("~"):
                continue
            if not ending and self.is_directory(path):
                yield from self._files_below(path, endings)
            elif (not ending or ending in endings) and self.is_file(path):
                yield path
