"""Ansible's lookups. Those that only read variables and files run here, through the gate. Any other needs a grant of its own."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError, AnsibleLookupError, AnsibleUndefinedVariable
from ansible.plugins.lookup import LookupBase

from wasible import host, variables
from wasible.templating import calls, file_vars

_NONE = object()
Names = Mapping[str, Any]


class Lookup(LookupBase):
    name = ""

    def run(self, terms: Any, variables: Names | None = None, **options: Any) -> list[Any]:
        terms = [terms] if isinstance(terms, str | Mapping) else list(terms)
        own = getattr(self, "lookup_" + self.name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy."), None)
        if own is not None:
            return list(own(terms, self._templar.available_variables if variables is None else variables, **options))
        return list(calls.value_of(host.batch({"op": "lookup", "name": self.name, "args": terms, "options": options})[0], AnsibleLookupError) or ())

    def lookup_env(self, terms: list[str], names: Names, default: Any = "") -> Iterator[Any]:
        for name in (term.split()[0] for term in terms):
            value = (host.call("env", name=name, controller=True).get("value") or {}).get(name, default)
            if variables.is_undefined(value):
                raise AnsibleUndefinedVariable(f'The "env" lookup, found an undefined variable: {name}')
            yield value

    def lookup_vars(self, terms: list[str], names: Names, default: Any = _NONE) -> Iterator[Any]:
        for name in terms:
            if (value := names.get(name, default)) is _NONE:
                raise AnsibleUndefinedVariable(f"No variable found with this name: {name}")
            yield self._templar.template(value)

    def lookup_varnames(self, terms: list[str], names: Names) -> Iterator[str]:
        return (name for term in terms for name in names if re.search(term, name))

    def _find(self, names: Names, folder: str, term: str) -> str:
        if (path := self.find_file_in_search_path(names, folder, term, ignore_missing=True)) is None:
            raise AnsibleLookupError(f"Unable to access the file '{term}': it is not on the search path, or not within the plugin's grant")
        return path

    def lookup_file(self, terms: list[str], names: Names, lstrip: bool = False, rstrip: bool = True) -> Iterator[str]:
        for term in terms:
            text = self._loader.get_text_file_contents(self._find(names, "files", term))
            text = text.lstrip() if lstrip else text
            yield text.rstrip() if rstrip else text

    def lookup_template(self, terms: list[str], names: Names, template_vars: Names | None = None, **options: Any) -> Iterator[Any]:
        templar = self._templar.copy_with_new_env(available_variables=names)
        for term in terms:
            yield file_vars.render_file(
                templar, self._find(names, "templates", term), template_vars or {}, options, options.get("convert_data", True)
            )

    def lookup_fileglob(self, terms: list[str], names: Names) -> Iterator[str]:
        for term in terms:
            folder, pattern = os.path.split(term)
            if folder:
                places = [self.find_file_in_search_path(names, "files", folder)]
            else:
                places = [place for base in self._search_path(names) for place in (os.path.join(base, "files"), base)]
            matches = ([path for path in glob.glob(os.path.join(place, pattern)) if os.path.isfile(path)] for place in places if place)
            yield from next(filter(None, matches), ())

    def lookup_first_found(self, terms: list[Any], names: Names, **options: Any) -> list[str]:
        for term in self._flatten(terms) or [{}]:
            if isinstance(term, Mapping):
                options = {**options, **term}
            files = self._split(options.get("files") if isinstance(term, Mapping) else term, "[,;]")
            for candidate in (os.path.join(path, file) for path in self._split(options.get("paths"), "[,:;]") or [""] for file in files):
                if found := self.find_file_in_search_path(names, "files", candidate, ignore_missing=True):
                    return [found]
        if options.get("skip"):
            return []
        raise AnsibleLookupError("No file was found when using first_found.")

    def _split(self, given: Any, separators: str) -> list[str]:
        return [part for item in self._flatten([given or []]) for part in re.split(separators, item)]

    def lookup_items(self, terms: list[Any], names: Names) -> list[Any]:
        return self._flatten(terms)

    def lookup_list(self, terms: list[Any], names: Names) -> list[Any]:
        return terms

    def lookup_dict(self, terms: list[Any], names: Names) -> list[Any]:
        if not all(isinstance(term, Mapping) for term in terms):
            raise AnsibleError("with_dict expects a dict")
        return [pair for term in terms for pair in self._flatten_hash_to_list(term)]
