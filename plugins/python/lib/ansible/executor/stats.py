"""The counts of a playbook's run."""

from typing import Any

_COUNTS = ("ok", "failures", "dark", "changed", "skipped", "rescued", "ignored")


class AggregateStats:
    """Each count is an attribute: a dict of the hosts for which it is not 0."""

    def __init__(self, tallies: dict[str, dict[str, int]] | None = None, custom: dict[str, Any] | None = None) -> None:
        self.processed = dict.fromkeys(tallies or (), 1)
        self.custom = custom or {}
        for name in _COUNTS:
            setattr(self, name, {host: tally[name] for host, tally in (tallies or {}).items() if tally[name]})

    def summarize(self, host: str) -> dict[str, int]:
        return {"unreachable" if name == "dark" else name: getattr(self, name).get(host, 0) for name in _COUNTS}
