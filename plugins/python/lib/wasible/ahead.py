"""Imports, while a plugin is described, what it would only import once it runs. That puts it into the image, and gets its package pinned."""

import importlib
import re

import _boot

_BY_MENTION = {
    rb"[tT]emplar\b|\.from_string\(|env\w*\.(filters|tests)\b|action\.template|['\".]template['\"]": "wasible.templating.engine",
    rb"validate_argument_spec": "ansible.module_utils.common.arg_spec",
    rb"lookup_loader": "wasible.templating.builtin_lookups",
    rb"DEFAULT_LOCAL_TMP|get_real_file": "tempfile",
}


def import_what_is_mentioned() -> None:
    own = ["__main__", *(name for name in _boot.finished if name.startswith("ansible_collections."))]
    source = b"".join(_boot.ask("source", name) for name in own)
    for pattern, module in _BY_MENTION.items():
        if re.search(pattern, source):
            try:
                importlib.import_module(module)
            except ModuleNotFoundError as error:  # it fails by name if the plugin does come to need it
                _boot.lacks.setdefault(error.name or module, "")
