"""jinja2's exceptions."""


class TemplateError(Exception):
    @property
    def message(self) -> str | None:
        return str(self.args[0]) if self.args else None


class TemplateNotFound(TemplateError, OSError, LookupError): ...


class TemplateSyntaxError(TemplateError): ...


class TemplateRuntimeError(TemplateError): ...


class UndefinedError(TemplateRuntimeError): ...


class FilterArgumentError(TemplateRuntimeError): ...
