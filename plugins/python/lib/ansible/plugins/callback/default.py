"""The output of a playbook, for callbacks that extend it. It follows host/internal/report/playbook.go."""

from typing import Any

from ansible import constants, context
from ansible.executor.stats import AggregateStats
from ansible.executor.task_result import TaskResult
from ansible.playbook.task_include import TaskInclude
from ansible.plugins.callback import CallbackBase
from ansible.utils.color import colorize, hostcolor
from wasible.callbacks import screen

# The label in the recap, the key in a summary, and the colour.
_RECAP = (
    ("ok", "ok", "OK"),
    ("changed", "changed", "CHANGED"),
    ("unreachable", "unreachable", "UNREACHABLE"),
    ("failed", "failures", "ERROR"),
    ("skipped", "skipped", "SKIP"),
    ("rescued", "rescued", "OK"),
    ("ignored", "ignored", "WARN"),
)


def _color(kind: str) -> Any:
    return getattr(constants, f"COLOR_{kind}") if screen.settings["color"] else None


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "default"

    _play: Any = None
    _last_task_banner: str | None = None  # the _uuid of the task whose banner came last
    _last_task_name: str | None = None

    def __init__(self) -> None:
        super().__init__()
        self._task_type_cache: dict[str, str] = {}

    def _shows(self, kind: str) -> bool:
        return bool(self._option_or(f"display_{kind}_hosts", True))

    def _check_marker(self, is_check: bool) -> str:
        return " [CHECK MODE]" if is_check and self._option_or("check_mode_markers", False) else ""

    def _dry_run_banner(self) -> None:
        if self._check_marker(context.CLIARGS["check"]):
            self._display.banner("DRY RUN")

    def _print_task_banner(self, task: Any) -> None:
        title = task.get_name().strip()
        if not task.no_log and constants.DISPLAY_ARGS_TO_STDOUT:
            title += " " + ", ".join(f"{name}={value}" for name, value in task.args.items())
        self._display.banner(f"{self._task_type_cache.get(task._uuid, 'TASK')} [{title}]{self._check_marker(task.check_mode)}")
        if self._display.verbosity > 1:
            self._print_task_path(task)
        self._last_task_banner = task._uuid

    def _task_start(self, task: Any, prefix: str | None = None) -> None:
        self._task_type_cache[task._uuid] = prefix or "TASK"
        if self._play.strategy not in ("free", "host_pinned"):
            self._last_task_name = task.get_name().strip()
            if self._shows("ok") and self._shows("skipped"):
                self._print_task_banner(task)

    def _under_banner(self, result: TaskResult) -> None:
        if self._last_task_banner != result.task._uuid:
            self._print_task_banner(result.task)

    def _status_line(self, result: TaskResult, text: str, kind: str, shows_data: bool) -> None:
        self._under_banner(result)
        self._handle_warnings_and_exception(result)
        self._clean_results(result._result, result.task.action)
        if shows_data:
            text += f" => {self._dump_results(result._result)}"
        self._display.display(text, color=_color(kind), stderr=kind in ("ERROR", "UNREACHABLE") and self._option_or("display_failed_stderr", False))

    def _is_summary(self, result: TaskResult) -> bool:
        return bool(result.task.loop) and "results" in result._result

    def _success(self, result: TaskResult, item: str) -> None:
        word = "changed" if result._result.get("changed") else "ok"
        if not isinstance(result.task, TaskInclude) and (word == "changed" or self._shows("ok")):
            self._status_line(result, f"{word}: [{self.host_label(result)}]{item}", word.upper(), self._run_is_verbose(result))

    def v2_runner_on_ok(self, result: TaskResult) -> None:
        if self._is_summary(result):
            self._process_items(result)
        else:
            self._success(result, "")

    def v2_runner_item_on_ok(self, result: TaskResult) -> None:
        self._success(result, f" => (item={self._get_item_label(result._result)})")

    def v2_runner_on_failed(self, result: TaskResult, ignore_errors: bool = False) -> None:
        self._under_banner(result)
        if self._is_summary(result):
            self._process_items(result)
        else:
            if self._display.verbosity < 2 and self._option_or("show_task_path_on_failure", False):
                self._print_task_path(result.task)
            self._status_line(result, f"fatal: [{self.host_label(result)}]: FAILED!", "ERROR", True)
        if ignore_errors:
            self._display.display("...ignoring", color=_color("SKIP"))

    def v2_runner_item_on_failed(self, result: TaskResult) -> None:
        self._status_line(result, f"failed: [{self.host_label(result)}] (item={self._get_item_label(result._result)})", "ERROR", True)

    def v2_runner_on_unreachable(self, result: TaskResult) -> None:
        self._status_line(result, f"fatal: [{self.host_label(result)}]: UNREACHABLE!", "UNREACHABLE", True)
        if result.task.ignore_unreachable:
            self._display.display("...ignoring", color=_color("SKIP"))

    def v2_runner_on_skipped(self, result: TaskResult) -> None:
        if self._shows("skipped"):
            self._process_items(result)
            self._status_line(result, f"skipping: [{result.host}]", "SKIP", self._run_is_verbose(result))

    def v2_runner_item_on_skipped(self, result: TaskResult) -> None:
        if self._shows("skipped"):
            text = f"skipping: [{result.host}] => (item={self._get_item_label(result._result)}) "
            self._status_line(result, text, "SKIP", self._run_is_verbose(result))

    def v2_runner_retry(self, result: TaskResult) -> None:
        data = result._result
        text = f"FAILED - RETRYING: [{self.host_label(result)}]: {result.task_name} ({data['retries'] - data['attempts']} retries left)."
        if self._run_is_verbose(result, verbosity=2):
            text += f"Result was: {self._dump_results(data)}"
        self._display.display(text, color=_color("DEBUG"))

    def _job_line(self, result: TaskResult, word: str, rest: str = "") -> None:
        self._display.display(f"ASYNC {word} on {result.host}: jid={result._result['ansible_job_id']}{rest}", color=_color("DEBUG"))

    def v2_runner_on_async_poll(self, result: TaskResult) -> None:
        self._job_line(result, "POLL", " started=1 finished=0")

    def v2_runner_on_async_ok(self, result: TaskResult) -> None:
        self._job_line(result, "OK")

    def v2_runner_on_async_failed(self, result: TaskResult) -> None:
        self._job_line(result, "FAILED")

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        if self._option_or("show_per_host_start", False):
            self._display.display(f" [started {task} on {host}]", color=_color("OK"))

    def v2_on_file_diff(self, result: TaskResult) -> None:
        if text := self._get_diff(result._result.get("diff") or []):
            self._under_banner(result)
            self._display.display(text)

    def v2_playbook_on_start(self, playbook: Any) -> None:
        if self._display.verbosity > 1:
            self._display.banner(f"PLAYBOOK: {playbook._file_name.rpartition('/')[2]}")
        self._dry_run_banner()

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._play, name = play, play.get_name().strip()
        self._display.banner((f"PLAY [{name}]" if name else "PLAY") + self._check_marker(play.check_mode))

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self._task_start(task, prefix="TASK")

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        self._task_start(task, prefix="RUNNING HANDLER")

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self._display.display("skipping: no hosts matched", color=_color("SKIP"))

    def v2_playbook_on_no_hosts_remaining(self) -> None:
        self._display.banner("NO MORE HOSTS LEFT")

    def v2_playbook_on_include(self, included_file: Any) -> None:
        label = self._get_item_label(included_file._vars)
        text = f"included: {included_file._filename} for {', '.join(host.name for host in included_file._hosts)}"
        self._display.display(f"{text} => (item={label})" if label else text, color=_color("SKIP"))

    def v2_playbook_on_stats(self, stats: AggregateStats) -> None:
        self._display.banner("PLAY RECAP")
        for host in sorted(stats.processed):
            summary = stats.summarize(host)
            counts = " ".join(colorize(label, summary[key], _color(kind)) for label, key, kind in _RECAP)
            self._display.display(f"{hostcolor(host, summary)} : {counts}")
        self._display.display("")
        if stats.custom and self._option_or("show_custom_stats", False):
            self._custom_stats(stats.custom)
        self._dry_run_banner()

    def _custom_stats(self, custom: dict[str, Any]) -> None:
        self._display.banner("CUSTOM STATS: ")
        for name in sorted(custom, key=lambda name: (name == "_run", name)):
            label = "\n\tRUN" if name == "_run" else f"\t{name}"
            self._display.display(f"{label}: " + self._dump_results(custom[name], indent=1).replace("\n", ""))
        self._display.display("")
