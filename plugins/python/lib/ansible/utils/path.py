"""Paths on the controller."""

import os


def unfrackpath(path: str | bytes, follow: bool = True, basedir: str | None = None) -> str:
    if basedir and os.path.isfile(basedir):
        basedir = os.path.dirname(basedir)
    joined = os.path.join(basedir or "", os.path.expanduser(os.path.expandvars(os.fsdecode(path))))
    return os.path.realpath(joined) if follow else os.path.abspath(joined)


def makedirs_safe(path: str | bytes, mode: int | None = None) -> None:
    os.makedirs(unfrackpath(path), mode or 0o777, exist_ok=True)


def basedir(source: str) -> str:
    return os.path.abspath(source if os.path.isdir(source) else os.path.dirname(source))
