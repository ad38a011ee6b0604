"""Common libraries that look at their surroundings while they are imported. Each is told something neutral, and looks again when it is used.

Otherwise neither they nor anything that imports them could go into an image.
"""

import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import _boot

from wasible import host
from wasible.system import environment, machine

Answers = list[tuple[Any, str, object]]

_DISTRO = ("ansible.module_utils.distro._distro", "distro.distro")
_HOME: Answers = [(os.path, "expanduser", lambda path: machine.HOME + path[1:] if path == "~" or path[:2] == "~/" else path)]
_PLACES: Answers = [*_HOME, (os.path, "realpath", os.path.normpath)]
_ANSWERS: dict[str, Answers] = {
    "logging": [(time, "time_ns", lambda: 0)],
    "dateutil.parser._parser": [(time, "localtime", lambda: time.gmtime(0))],
    "multiprocessing.process": [(os, "getcwd", lambda: "/"), (os, "urandom", bytes)],  # for processes, of which there are none
    "multiprocessing.util": [(os, "sysconf", lambda name: 256)],
    **dict.fromkeys(_DISTRO, [(os.path, "isfile", lambda path: True)]),
    **dict.fromkeys(("sysconfig", "zoneinfo._tzpath", "pydoc"), _PLACES),
    **dict.fromkeys((f"botocore.{name}" for name in ("utils", "tokens", "credentials", "loaders", "configprovider")), _HOME),
}


def _run_with(answers: Answers, run: Callable[[], None]) -> None:
    real, was_hidden = [(owner, name, getattr(owner, name)) for owner, name, _ in answers], environment.is_hidden
    environment.is_hidden = True
    try:
        for owner, name, answer in answers:
            setattr(owner, name, answer)
        run()
    finally:
        environment.is_hidden = was_hidden
        for owner, name, function in real:
            setattr(owner, name, function)


class _Later:
    """Makes an object when it is first used."""

    def __init__(self, make: Callable[[], object]) -> None:
        self._made = functools.cache(make)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._made(), name)


def _distro(module: Any) -> None:
    module._distro = _Later(module.LinuxDistribution)


def _dateutil(module: Any) -> None:
    module.DEFAULTPARSER = _Later(module.parser)


def _logging(module: Any) -> None:
    make = module.getLogRecordFactory()

    def make_first(*args: object, **options: object) -> object:
        module._startTime = module._startTime or time.time_ns()
        return make(*args, **options)

    module.setLogRecordFactory(make_first)


_KUBE_CONFIG = "kubernetes.config.kube_config"


def _kube_config(run: Callable[[], None]) -> None:
    import platform

    _run_with([(os, "environ", {}), (platform, "system", lambda: "Linux")], run)
    if host.phase is host.Phase.RUNNING:
        look_again()


def look_again() -> None:
    """Gives the kubernetes client the KUBECONFIG of the request in hand."""
    for module in filter(None, map(sys.modules.get, (_KUBE_CONFIG, "kubernetes.config"))):
        vars(module)["KUBE_CONFIG_DEFAULT_LOCATION"] = os.environ.get("KUBECONFIG", "~/.kube/config")


def install() -> None:
    _boot.around_import[_KUBE_CONFIG] = _kube_config
    _boot.around_import.update({name: functools.partial(_run_with, answers) for name, answers in _ANSWERS.items()})
    _boot.after_import.update({**dict.fromkeys(_DISTRO, _distro), "dateutil.parser._parser": _dateutil, "logging": _logging})
