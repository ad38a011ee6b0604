"""The arguments of each v2 method. The fields are those of host/internal/python/callbacks/calls.go."""

import functools
import types
from typing import Any

from ansible.executor.stats import AggregateStats
from ansible.executor.task_result import TaskResult
from ansible.inventory.host import Host

from wasible.callbacks import playbook

Fields = dict[str, Any]


class Arguments:
    """It gives the same object each time for a host or a task, since callbacks keep them."""

    def __init__(self) -> None:
        self._host = functools.cache(Host)
        self._tasks: dict[str, playbook.Task] = {}
        self._last_task = playbook.task_of({"written": {"name": "", "action": "async_status"}})
        self._all_hosts: list[str] = []

    def _task(self, fields: Fields) -> playbook.Task:
        """A job is polled without word of its task."""
        if (given := fields.get("task")) is not None:
            known = self._tasks.get(given["uuid"])
            if known is None or known._title != given["title"]:
                self._tasks[given["uuid"]] = playbook.task_of(given)
            self._last_task = self._tasks[given["uuid"]]
        return self._last_task

    def _result(self, fields: Fields) -> TaskResult:
        task, data = self._task(fields), {key: v for key, v in (fields["data"] or {}).items() if key not in ("failed", "skipped")}
        data["_ansible_no_log"] = "censored" in data
        if fields.get("changed"):
            data["changed"] = True
        if fields.get("always_show"):
            data["_ansible_verbose_always"] = True
        if fields.get("delegate"):
            data["_ansible_delegated_vars"] = {"ansible_host": fields["delegate"], "ansible_delegated_host": fields["delegate"]}
            task.delegate_to = fields["delegate"]
        if "label" in fields:
            data["_ansible_item_label"] = fields["label"]
        if "diff" in fields:
            data["diff"] = fields["diff"]
        return TaskResult(self._host(fields["host"]), task, data, task.dump_attrs())

    def _included(self, fields: Fields) -> object:
        return types.SimpleNamespace(
            _filename=fields["included"],
            _task=self._task(fields),
            _hosts=[self._host(name) for name in fields["hosts"]],
            _args={},
            _vars={} if fields["label"] is None else {"_ansible_item_label": fields["label"]},
        )

    def of(self, fields: Fields) -> tuple[list[Any], dict[str, Any]]:
        """Returns the positional and the keyword arguments."""
        match fields["method"]:
            case "v2_playbook_on_start":
                return [playbook.Playbook(fields["playbook"])], {}
            case "v2_playbook_on_play_start":
                self._tasks.clear()
                self._all_hosts = fields["play"].get("all_hosts", self._all_hosts)
                return [playbook.Play(fields["play"], self._all_hosts)], {}
            case "v2_playbook_on_task_start":
                return [self._task(fields)], {"is_conditional": False}
            case "v2_playbook_on_handler_task_start":
                return [self._task(fields)], {}
            case "v2_playbook_on_notify":
                return [self._task(fields), self._host(fields["host"])], {}
            case "v2_runner_on_start":
                return [self._host(fields["host"]), self._task(fields)], {}
            case "v2_playbook_on_include":
                return [self._included(fields)], {}
            case "v2_playbook_on_stats":
                return [AggregateStats(fields["tallies"], fields["custom"])], {}
            case "v2_runner_on_failed":
                return [self._result(fields)], {"ignore_errors": fields["ignored"]}
        return [self._result(fields)] if "data" in fields else [], {}
