"""Ansible's general tests."""

from wasible.templating.exports import export

export(
    globals(), "test", "failed success changed skipped unreachable reachable started finished match search regex version_compare=version truthy falsy"
)
