"""Callbacks. One instance gets all the events of a run."""

import atexit
import gc
from typing import Any

from ansible import context
from ansible.playbook.play_context import PlayContext
from ansible.plugins.callback import CallbackBase, events
from ansible.utils.display import Display

from wasible import failures, plugin, traits
from wasible.callbacks import arguments, screen

ON_CONTROLLER = True

_running: list[Any] = []  # the one instance, until it has finished
_arguments = arguments.Arguments()


def describe() -> dict[str, Any]:
    return {"traits": traits.of(plugin.load().CallbackModule)}


def _has_own(instance: object, name: str) -> bool:
    return name in vars(instance) or getattr(type(instance), name, None) not in (None, getattr(CallbackBase, name, None))


def _hears(instance: object) -> list[str]:
    """A method that only the base class has would do nothing, and need not be sent."""
    if not isinstance(instance, CallbackBase) or any(_has_own(instance, name) for name in ("v2_on_any", "on_any", "__getattribute__")):
        return list(events.METHODS)
    own = [name for name in events.METHODS if _has_own(instance, name) or _has_own(instance, name.removeprefix("v2_"))]
    return [*own, "v2_playbook_on_play_start"]


def _start(settings: dict[str, Any]) -> dict[str, Any]:
    screen.install(settings)
    context.CLIARGS.update(settings["command_line"])
    instance = plugin.load().CallbackModule()
    if hasattr(instance, "set_options"):
        instance.set_options()
    _running.append(instance)
    return {"hears": _hears(instance)}


def _call(name: str, *args: object, **keywords: object) -> None:
    instance = _running[0]
    method = getattr(instance, name, None) or getattr(instance, name.removeprefix("v2_"), None)
    if method is None or getattr(instance, "disabled", False):
        return
    try:
        method(*args, **keywords)
    except MemoryError:
        raise
    except Exception as error:
        Display().warning(f"Failure using method ({name}) in callback plugin ({plugin.header()['name']}): {failures.describe(error)}")


def _play_context() -> PlayContext:
    made = PlayContext()
    made.check_mode, made.diff, made.verbosity = (context.CLIARGS[name] for name in ("check", "diff", "verbosity"))
    return made


def _handle(given: dict[str, Any]) -> dict[str, Any]:
    if "start" in given:
        return _start(given["start"])
    if not _running:
        raise RuntimeError("its instance has been lost")
    if "finish" in given:
        atexit._run_exitfuncs()
        _running.clear()
        gc.collect()
        return {}
    if given["method"] == "v2_playbook_on_play_start":
        _call("set_play_context", _play_context())
    args, keywords = _arguments.of(given)
    _call(given["method"], *args, **keywords)
    _call("v2_on_any", *args, **keywords)
    return {}


def run(request: dict[str, Any]) -> object:
    try:
        answer = _handle(request["options"])
    except SystemExit as ending:
        answer = {"exit": ending.code if isinstance(ending.code, int | None) else str(ending.code)}
    return answer | {"lines": screen.take()}
