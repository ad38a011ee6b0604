"""Ansible's tests of numbers and sets."""

from wasible.templating.exports import export

export(globals(), "test", "issubset=subset issuperset=superset isnotanumber=nan contains")
