"""Text that is never rendered."""

from typing import Any

from wasible import wire

AnsibleUnsafe = AnsibleUnsafeText = NativeJinjaUnsafeText = wire.Data


class AnsibleUnsafeBytes(bytes):
    __UNSAFE__ = True


def wrap_var(v: Any) -> Any:
    if isinstance(v, str):
        return wire.Data(v) if wire.looks_like_template(v) else v
    if isinstance(v, dict):
        return {key: wrap_var(item) for key, item in v.items()}
    return type(v)(map(wrap_var, v)) if type(v) in (list, tuple, set) else v


def to_unsafe_text(value: object, *_: object, **__: object) -> str:
    return wire.Data(value.decode(errors="surrogateescape") if isinstance(value, bytes) else value)
