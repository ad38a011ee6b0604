"""The output of an ad-hoc command, for callbacks that extend it."""

from collections.abc import Mapping
from typing import Any

from ansible import constants
from ansible.executor.task_result import TaskResult
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "minimal"

    def _command_generic_msg(self, host: str, result: Mapping[str, Any], caption: str) -> str:
        return f"{host} | {caption} | rc={result.get('rc', -1)} >>\n" + "".join(result.get(key, "") for key in ("stdout", "stderr", "msg")) + "\n"

    def _show_outcome(self, result: TaskResult, caption: str, color: str) -> None:
        self._handle_warnings_and_exception(result)
        if result.task.action in constants.MODULE_NO_JSON and "ansible_job_id" not in result._result and caption != "UNREACHABLE!":
            text = self._command_generic_msg(result.host.name, result._result, caption.removesuffix("!"))
        else:
            text = f"{result.host} | {caption} => {self._dump_results(result._result, indent=4)}"
        self._display.display(text, color=color)

    def v2_runner_on_ok(self, result: TaskResult) -> None:
        self._clean_results(result._result, result.task.action)
        if result._result.get("changed"):
            self._show_outcome(result, "CHANGED", constants.COLOR_CHANGED)
        else:
            self._show_outcome(result, "SUCCESS", constants.COLOR_OK)

    def v2_runner_on_failed(self, result: TaskResult, ignore_errors: bool = False) -> None:
        self._show_outcome(result, "FAILED!", constants.COLOR_ERROR)

    def v2_runner_on_unreachable(self, result: TaskResult) -> None:
        self._show_outcome(result, "UNREACHABLE!", constants.COLOR_UNREACHABLE)

    def v2_runner_on_skipped(self, result: TaskResult) -> None:
        self._display.display(f"{result.host} | SKIPPED", color=constants.COLOR_SKIP)

    def v2_on_file_diff(self, result: TaskResult) -> None:
        if text := self._get_diff(result._result.get("diff") or []):
            self._display.display(text)
