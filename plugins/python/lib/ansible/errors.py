"""Ansible's exceptions."""

from typing import Any


class AnsibleError(Exception):
    def __init__(
        self,
        message: object = "",
        obj: object = None,
        show_content: bool = True,
        suppress_extended_error: bool = False,
        orig_exc: BaseException | None = None,
        help_text: str | None = None,
    ) -> None:
        self.message = message.decode(errors="replace") if isinstance(message, bytes) else "" if message is None else str(message)
        self.obj, self.orig_exc = obj, orig_exc
        super().__init__(self.message)

    def __str__(self) -> str:
        from wasible import generation

        # From 2.19 a message is followed by that of its cause, so plugins no longer repeat it.
        cause = str(self.__cause__ or self.orig_exc or "")
        if cause in self.message or not generation.is_new():
            return self.message or cause
        return f"{self.message.rstrip('. ')}: {cause}" if self.message else cause

    def __repr__(self) -> str:
        return str(self)


class AnsibleAssertionError(AnsibleError, AssertionError): ...


class AnsibleOptionsError(AnsibleError): ...


class AnsibleRequiredOptionError(AnsibleOptionsError): ...


class AnsibleUndefinedConfigEntry(AnsibleError): ...


class AnsibleParserError(AnsibleError): ...


class AnsibleInternalError(AnsibleError): ...


class AnsibleRuntimeError(AnsibleError): ...


class AnsibleModuleError(AnsibleRuntimeError): ...


class AnsibleConnectionFailure(AnsibleRuntimeError): ...


class AnsibleAuthenticationFailure(AnsibleConnectionFailure): ...


class AnsibleCallbackError(AnsibleRuntimeError): ...


class AnsibleTemplateError(AnsibleRuntimeError): ...


class AnsibleTemplateSyntaxError(AnsibleTemplateError): ...


class AnsibleFilterError(AnsibleTemplateError): ...


class AnsibleLookupError(AnsibleTemplateError): ...


class AnsibleUndefinedVariable(AnsibleTemplateError): ...


class AnsibleValueOmittedError(AnsibleTemplateError): ...


class AnsibleTypeError(AnsibleRuntimeError, TypeError): ...


class AnsibleFilterTypeError(AnsibleTemplateError, TypeError): ...


class AnsiblePluginError(AnsibleError):
    def __init__(self, message: object = "", plugin_load_context: object = None, **details: Any) -> None:
        super().__init__(message, **details)
        self.plugin_load_context = plugin_load_context


class AnsiblePluginRemovedError(AnsiblePluginError): ...


class AnsiblePluginNotFound(AnsiblePluginError): ...


class AnsibleFileNotFound(AnsibleRuntimeError):
    def __init__(self, message: str = "", *more: Any, paths: list[str] | None = None, file_name: str | None = None, **details: Any) -> None:
        self.file_name, self.paths = file_name, paths
        lines = [message] if message else []
        lines.append(f"Could not find or access '{file_name}'" if file_name else "Could not find file")
        if paths:
            lines.append("\n\t".join(["Searched in:", *paths]))
        advice = " on the Ansible Controller.\nIf you are using a module and expect the file to exist on the remote, see the remote_src option"
        super().__init__("\n".join(lines) + advice, *more, **details)


class AnsibleAction(AnsibleRuntimeError):
    """Ends an action early, with a result."""

    def __init__(self, message: object = "", *more: Any, result: dict[str, Any] | None = None, **details: Any) -> None:
        super().__init__(message, *more, **details)
        self._given = dict(result or {})

    @property
    def result(self) -> dict[str, Any]:
        return self._given


class AnsibleActionSkip(AnsibleAction):
    @property
    def result(self) -> dict[str, Any]:
        return {**self._given, "skipped": True, "msg": str(self)}


class AnsibleActionFail(AnsibleAction):
    @property
    def result(self) -> dict[str, Any]:
        return {**self._given, "failed": True, "msg": str(self)}


class _AnsibleActionDone(AnsibleAction): ...
