"""A host with its port."""

import re

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.plugins.inventory import ranges

_NAME_OR_ADDRESS = re.compile(r"\w([\w.-]*\w)?|[0-9A-Fa-f]*:[0-9A-Fa-f:.]*:[0-9A-Fa-f.]*")


def parse_address(address: str, allow_ranges: bool = False) -> tuple[str, int | None]:
    name, port = ranges.split_port(address)
    if not all(map(_NAME_OR_ADDRESS.fullmatch, ranges.expand_hostname_range(name))):
        raise AnsibleError(f"Not a valid network hostname: {address}")
    if ranges.detect_range(name) and not allow_ranges:
        raise AnsibleParserError("Detected range in host but was asked to ignore ranges")
    return name, port
