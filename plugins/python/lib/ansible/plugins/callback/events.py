"""The methods that a callback may override. Each v2 method passes its event on to the older form, where there is one."""

from typing import Any

from ansible.executor.task_result import TaskResult


class Events:
    def _ignore(self, *args: Any, **keywords: Any) -> None:
        pass

    on_any = on_file_diff = runner_on_ok = runner_on_failed = runner_on_skipped = runner_on_unreachable = runner_on_no_hosts = _ignore
    runner_on_async_poll = runner_on_async_ok = runner_on_async_failed = _ignore
    playbook_on_start = playbook_on_notify = playbook_on_no_hosts_matched = playbook_on_no_hosts_remaining = _ignore
    playbook_on_task_start = playbook_on_vars_prompt = playbook_on_setup = playbook_on_play_start = playbook_on_stats = _ignore

    def v2_on_any(self, *args: Any, **kwargs: Any) -> None:
        self.on_any(args, kwargs)

    def v2_runner_on_ok(self, result: TaskResult) -> None:
        self.runner_on_ok(result.host.name, result._result)

    def v2_runner_on_failed(self, result: TaskResult, ignore_errors: bool = False) -> None:
        self.runner_on_failed(result.host.name, result._result, ignore_errors)

    def v2_runner_on_skipped(self, result: TaskResult) -> None:
        self.runner_on_skipped(result.host.name, result._result.get("_ansible_item_label"))

    def v2_runner_on_unreachable(self, result: TaskResult) -> None:
        self.runner_on_unreachable(result.host.name, result._result)

    def v2_runner_on_async_poll(self, result: TaskResult) -> None:
        self.runner_on_async_poll(result.host.name, result._result, result._result.get("ansible_job_id"), 0)

    def v2_runner_on_async_ok(self, result: TaskResult) -> None:
        self.runner_on_async_ok(result.host.name, result._result, result._result.get("ansible_job_id"))

    def v2_runner_on_async_failed(self, result: TaskResult) -> None:
        self.runner_on_async_failed(result.host.name, result._result, result._result.get("ansible_job_id"))

    def v2_on_file_diff(self, result: TaskResult) -> None:
        self.on_file_diff(result.host.name, result._result.get("diff"))

    def v2_playbook_on_start(self, playbook: Any) -> None:
        self.playbook_on_start()

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self.playbook_on_play_start(play.name)

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self.playbook_on_task_start(task.name, is_conditional)

    def v2_playbook_on_notify(self, handler: Any, host: Any) -> None:
        self.playbook_on_notify(host, handler)

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self.playbook_on_no_hosts_matched()

    def v2_playbook_on_no_hosts_remaining(self) -> None:
        self.playbook_on_no_hosts_remaining()

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self.playbook_on_stats(stats)

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        pass

    def v2_playbook_on_include(self, included_file: Any) -> None:
        pass

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        pass

    def v2_runner_item_on_ok(self, result: TaskResult) -> None:
        pass

    def v2_runner_item_on_failed(self, result: TaskResult) -> None:
        pass

    def v2_runner_item_on_skipped(self, result: TaskResult) -> None:
        pass

    def v2_runner_retry(self, result: TaskResult) -> None:
        pass

    v2_playbook_on_vars_prompt = v2_playbook_on_cleanup_task_start = _ignore


METHODS = tuple(name for name in vars(Events) if name.startswith("v2_"))
