"""Ansible's urlsplit filter."""

from wasible.templating.exports import export

export(globals(), "filter", "split_url=urlsplit")
