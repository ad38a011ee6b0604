"""A task's result on one host."""

from typing import Any

from ansible.inventory.host import Host


class TaskResult:
    """As in Ansible, a callback's copy has no failed or skipped: the method that is called tells."""

    def __init__(self, host: Host, task: Any, return_data: dict[str, Any], task_fields: dict[str, Any] | None = None) -> None:
        self._host = self.host = host
        self._task = self.task = task
        self._result = self.result = return_data
        self._task_fields = self.task_fields = task_fields or {}
        self.warnings: list[object] = []  # the host prints those
        self.deprecations: list[object] = []
        self.exception = None

    @property
    def task_name(self) -> str:
        return str(self._task.name or self._task.get_name())

    def _is(self, key: str) -> bool:
        items = [item for item in self._result.get("results") or () if isinstance(item, dict)]
        return bool(self._result[key]) if key in self._result else any(item.get(key) for item in items)

    def is_changed(self) -> bool:
        return self._is("changed")

    def is_failed(self) -> bool:
        return self._is("failed_when_result") or self._is("failed")

    def is_unreachable(self) -> bool:
        return self._is("unreachable")

    def is_skipped(self) -> bool:
        items = self._result.get("results")
        return bool(items and all(isinstance(item, dict) and item.get("skipped") for item in items) or self._result.get("skipped"))


CallbackTaskResult = TaskResult
