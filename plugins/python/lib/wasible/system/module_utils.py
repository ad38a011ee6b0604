"""Fits ansible.module_utils to the sandbox: it tells the host of secrets, and spares round trips."""

import functools
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

from wasible import host
from wasible.modules import results
from wasible.system import commands, environment, machine, mends, scratch, status

_CHECKSUMS = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512")


class _Secrets(set[Any]):
    """Is no_log_values, to which modules add as they go."""

    def add(self, value: Any) -> None:
        self.update([value])

    def update(self, *groups: Any) -> None:
        if new := set().union(*groups) - self:
            super().update(new)
            host.batch({"op": "secret", "args": [value for value in new if isinstance(value, str)]})


def _wrap(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Puts a function in the place of another, which it gets as its first argument."""

    def replace(wrapper: Callable[..., Any]) -> None:
        original = getattr(owner, name)
        setattr(owner, name, functools.wraps(original)(lambda *args, **options: wrapper(original, *args, **options)))

    return replace


@mends.after_import("ansible.module_utils.basic")
def _mend_basic(basic: Any) -> None:
    from wasible.system import popen

    module = basic.AnsibleModule
    module.no_log_values = property(lambda self: vars(self)["no_log_values"], lambda self, values: _keep_secrets(self, values))
    module.tmpdir = property(lambda self: self._tmpdir or scratch.private_folder())
    module._log_invocation = lambda self: None  # the audit log has what a task does
    leave_unreadable_folder, module._set_cwd = module._set_cwd, lambda self: None  # only commands mind, and most modules run none

    @_wrap(module, "run_command")
    def _(run_command: Callable[..., object], self: object, *args: object, **options: object) -> object:
        if (who := machine.identity())["uid"] != 0 and who["dir"] != who["home"] and "cwd" not in machine.fixed:
            leave_unreadable_folder(self)
            machine.fixed.setdefault("cwd", "")
        with popen.at_once():
            return run_command(self, *args, **options)

    @_wrap(module, "fail_json")
    def _(fail: Callable[..., object], *args: object, **result: object) -> object:
        if isinstance(result.get("exception"), str):
            result[results.TRACEBACK] = result.pop("exception")
        return fail(*args, **result)

    @_wrap(module, "digest_from_file")
    def _(digest: Callable[..., object], self: object, filename: Any, algorithm: object) -> object:
        if algorithm in _CHECKSUMS and os.path.isfile(filename) and not scratch.root_of(path := status.locate(filename)):
            if found := machine.do("stat", filename, path=path, follow=True, checksum=algorithm).get("info", {}).get("checksum"):
                return found
        return digest(self, filename, algorithm)


def _keep_secrets(module: object, values: Any) -> None:
    secrets = vars(module)["no_log_values"] = _Secrets()
    secrets.update(values)


@mends.after_import("ansible.module_utils.common.process")
def _mend_process(process: Any) -> None:
    @_wrap(process, "get_bin_path")
    def _(search: Callable[..., str], arg: Any, opt_dirs: Any = None, *args: object, **options: object) -> str:
        if host.on_controller or opt_dirs or "PATH" in environment.changes or not isinstance(arg, str) or "/" in arg:
            return search(arg, opt_dirs, *args, **options)
        if path := commands.which(arg):
            return path
        folders = os.environ.get("PATH", "").split(":")
        folders += [folder for folder in ("/sbin", "/usr/sbin", "/usr/local/sbin") if folder not in folders]
        raise ValueError(f'Failed to find required executable "{arg}" in paths: {":".join(folders)}')


@mends.after_import("ansible.module_utils.urls")
def _mend_urls(urls: Any) -> None:
    if hasattr(urls, "get_ca_certs"):

        @_wrap(urls, "get_ca_certs")
        def _(gather: Callable[..., object], cafile: object = None, capath: object = None) -> object:
            """The host's default has the same folders, which would take hundreds of round trips to read."""
            return gather(cafile, capath) if cafile or capath else (bytearray(), [])


@mends.after_import("ansible.module_utils.compat")
def _mend_compat(compat: Any) -> None:
    """Its own would need ctypes."""
    compat.selinux = sys.modules["ansible.module_utils.compat.selinux"] = importlib.import_module("selinux")
