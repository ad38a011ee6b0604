"""Writes what plugins hold as YAML. It needs PyYAML."""

from collections.abc import Mapping

import yaml

from wasible import variables


class AnsibleDumper(yaml.SafeDumper):  # type: ignore[misc]
    pass


AnsibleDumper.add_multi_representer(str, lambda dumper, text: dumper.represent_str(str.__str__(text)))
for _kind in (dict, Mapping, variables.Variables):
    AnsibleDumper.add_multi_representer(_kind, lambda dumper, value: dumper.represent_dict(dict(value.items())))
