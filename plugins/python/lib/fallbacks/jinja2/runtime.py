"""Undefined values. Ansible's are strict, so no lenient one is needed."""

from typing import NoReturn

from jinja2.exceptions import UndefinedError


class Undefined:
    def __init__(self, hint: str | None = None, obj: object = None, name: str | None = None) -> None:
        self._undefined_name, self._undefined_message = name, hint or f"{name!r} is undefined"

    def _fail_with_undefined_error(self, *_: object, **__: object) -> NoReturn:
        raise UndefinedError(self._undefined_message)

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        self._fail_with_undefined_error()


class StrictUndefined(Undefined): ...


for _name in "str bool len iter contains getitem call eq ne lt le gt ge hash int float add radd sub rsub mul rmul mod truediv".split():
    setattr(Undefined, f"__{_name}__", Undefined._fail_with_undefined_error)
