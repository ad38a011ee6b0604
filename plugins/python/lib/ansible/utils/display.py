"""What a plugin tells the operator."""

from typing import Any, NoReturn

from ansible.errors import AnsibleError
from wasible import host, plugin


class Display:
    """There is only one."""

    _only: "Display | None" = None
    columns = 79

    def __new__(cls, *_: object, **__: object) -> "Display":
        if cls.__dict__.get("_only") is None:
            cls._only = super().__new__(cls)
        assert cls._only is not None
        return cls._only

    def __init__(self, verbosity: int = 0) -> None:
        pass

    @property
    def verbosity(self) -> int:
        if not host.touch():
            return 0
        if "host" in host.request or "verbosity" in host.request:
            return int(host.request.get("verbosity", 0))
        return int(host.batch({"op": "var", "name": "ansible_verbosity"})[0].get("value") or 0)

    def _show(self, text: str, level: int) -> None:
        # A filter may have no grant, and its chatter is not worth a warning that says so.
        only_logs = level >= 3 and host.touch() and plugin.is_function()
        if only_logs or host.batch({"op": "show", "name": text, "depth": level})[0].get("error", {}).get("code") == "refused":
            host.call("log", name=text)

    def display(
        self,
        msg: str,
        color: str | None = None,
        stderr: bool = False,
        screen_only: bool = False,
        log_only: bool = False,
        newline: bool = True,
        **_: Any,
    ) -> None:
        self._show(str(msg).removesuffix("\n"), 3 if log_only else 0)

    def verbose(self, msg: str, host: str | None = None, caplevel: int = 2) -> None:
        self._show(str(msg) if host is None else f"<{host}> {msg}", caplevel + 1)

    def v(self, msg: str, host: str | None = None) -> None:
        self.verbose(msg, host, 0)

    def vv(self, msg: str, host: str | None = None) -> None:
        self.verbose(msg, host, 1)

    def vvv(self, msg: str, host: str | None = None) -> None:
        self.verbose(msg, host, 2)

    def vvvv(self, msg: str, host: str | None = None) -> None:
        self.verbose(msg, host, 3)

    def vvvvv(self, msg: str, host: str | None = None) -> None:
        self.verbose(msg, host, 4)

    def vvvvvv(self, msg: str, host: str | None = None) -> None:
        self.verbose(msg, host, 5)

    debug = vvvvvv

    def warning(self, msg: str, formatted: bool = False, **_: Any) -> None:
        if host.touch() and str(msg) not in host.warnings:
            host.warnings.append(str(msg))

    system_warning = warning

    def error(self, msg: object, wrap_text: bool = True, **_: Any) -> None:
        self.warning(str(msg))

    def error_as_warning(self, msg: str | None, exception: BaseException, **_: Any) -> None:
        self.warning(f"{msg.rstrip('.')}: {exception}" if msg else str(exception))

    def deprecated(
        self, msg: str, version: str | None = None, removed: bool = False, date: str | None = None, collection_name: str | None = None, **_: Any
    ) -> None:
        if removed:
            raise AnsibleError(msg)
        if host.batch({"op": "setting", "name": "DEPRECATION_WARNINGS"})[0].get("value", True):
            when = f"in a release after {date}" if date else f"in version {version}" if version else "in a future release"
            self.warning(f"{msg.rstrip('.')}. This feature will be removed{f' from {collection_name}' if collection_name else ''} {when}.")

    def banner(self, msg: str, color: str | None = None, cows: bool = True) -> None:
        text = msg.strip()
        self.display(f"\n{text} {'*' * max(3, self.columns - len(text))}", color=color)

    def prompt(self, *_: object, **__: object) -> NoReturn:
        raise host.Unsupported("Asking at the terminal", "Use vars_prompt or the pause module")

    prompt_until = do_var_prompt = prompt
