"""The base class of callbacks."""

import json
import textwrap
from collections.abc import Mapping
from typing import Any

from ansible.executor.task_result import TaskResult
from ansible.parsing.ajson import AnsibleJSONEncoder
from ansible.plugins import AnsiblePlugin
from ansible.plugins.callback import diffs
from ansible.plugins.callback.events import Events
from ansible.utils.display import Display
from ansible.vars.clean import module_response_deepcopy as module_response_deepcopy
from ansible.vars.clean import strip_internal_keys as strip_internal_keys
from wasible import host

global_display = Display()

_NOT_FOR_DEBUG = ("changed", "failed", "skipped", "invocation", "skip_reason")
_BESIDE_A_MESSAGE = ("msg", "exception", "warnings", "deprecations")


def _without_lines(result: dict[str, Any]) -> dict[str, Any]:
    return {key: "<omitted>" if key in ("stdout_lines", "stderr_lines") and key[:6] in result else value for key, value in result.items()}


class CallbackBase(AnsiblePlugin, Events):
    _display = global_display
    disabled = False
    wants_implicit_tasks = False

    def __init__(self, display: Display | None = None, options: Mapping[str, Any] | None = None) -> None:
        self._display = display or global_display
        if options is not None:
            self.set_options(direct=options)

    @property
    def _plugin_options(self) -> dict[str, Any]:
        return self._options

    @_plugin_options.setter
    def _plugin_options(self, options: dict[str, Any]) -> None:
        self._options = options

    def _option_or(self, name: str, default: Any) -> Any:
        return self.get_option(name) if self.has_option(name) else default

    def set_play_context(self, play_context: object) -> None:
        pass

    @staticmethod
    def host_label(result: TaskResult) -> str:
        delegate = result._result.get("_ansible_delegated_vars", {}).get("ansible_host")
        return result.host.name if delegate in (None, result.host.name) else f"{result.host.name} -> {delegate}"

    def _run_is_verbose(self, result: TaskResult, verbosity: int = 0) -> bool:
        data = result._result
        return (self._display.verbosity > verbosity or data.get("_ansible_verbose_always") is True) and not data.get("_ansible_verbose_override")

    def _dump_results(
        self, result: Mapping[str, Any], indent: int | None = None, sort_keys: bool = True, keep_invocation: bool = False, serialize: bool = True
    ) -> Any:
        is_yaml, pretty = self._option_or("result_format", "json") == "yaml", self._option_or("pretty_results", None)
        if pretty is False:
            indent = None
        elif not indent and (pretty or is_yaml or result.get("_ansible_verbose_always") or self._display.verbosity > 2):
            indent = self._option_or("result_indentation", 4)
        shown = strip_internal_keys(module_response_deepcopy(dict(result)))
        shown.pop("exception", None)
        if self._display.verbosity < 3:
            shown.pop("diff", None)
            if not keep_invocation:
                shown.pop("invocation", None)
        if not serialize:
            return shown
        if is_yaml:
            shown = shown if pretty is False else _without_lines(shown)
            text = host.call("filter", name="to_nice_yaml", args=[shown], options={"indent": indent or 2, "sort_keys": sort_keys})["value"]
            return "\n" + textwrap.indent(text, " " * (indent or 4))
        try:
            return json.dumps(shown, cls=AnsibleJSONEncoder, indent=indent, ensure_ascii=False, sort_keys=sort_keys)
        except TypeError:  # keys of mixed types have no order, and bytes no form
            return json.dumps(shown, indent=indent, ensure_ascii=False, default=str)

    def _handle_warnings(self, res: dict[str, Any]) -> None:
        """The host has printed them."""
        res.pop("warnings", None)
        res.pop("deprecations", None)

    def _handle_exception(self, result: dict[str, Any], use_stderr: bool = False) -> None:
        if trace := str(result.pop("exception", "")).strip():
            brief = f"An exception occurred during task execution. To see the full traceback, use -vvv. The error was: {trace.splitlines()[-1]}"
            self._display.display(brief if self._display.verbosity < 3 else f"The full traceback is:\n{trace}", color="red", stderr=use_stderr)

    def _handle_warnings_and_exception(self, result: TaskResult) -> None:
        self._handle_warnings(result._result)
        self._handle_exception(result._result, self._option_or("display_failed_stderr", False))

    def _serialize_diff(self, diff: object) -> str:
        return diffs.serialize(diff)

    def _get_diff(self, difflist: Any) -> str:
        return diffs.text_of(difflist)

    def _get_item_label(self, result: Mapping[str, Any]) -> Any:
        return "(censored due to no_log)" if result.get("_ansible_no_log") else result.get("_ansible_item_label", result.get("item"))

    _get_item = _get_item_label

    def _process_items(self, result: TaskResult) -> None:
        """Each item has had an event of its own."""
        result._result.pop("results", None)

    def _clean_results(self, result: dict[str, Any], task_name: str) -> None:
        """Leaves a debug task only what it was told to print."""
        if task_name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.") == "debug":
            has_message = "msg" in result
            for key in list(result):
                if key not in _BESIDE_A_MESSAGE and not key.startswith("_") if has_message else key in _NOT_FOR_DEBUG:
                    del result[key]

    def _print_task_path(self, task: Any, color: str = "dark gray") -> None:
        if path := task.get_path():
            self._display.display(f"task path: {path}", color=color)
