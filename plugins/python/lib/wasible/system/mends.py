"""Changes to the standard library's modules, each made once that is imported."""

import functools
import linecache
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import _boot

from wasible import host
from wasible.system import content, machine, process, scratch, status


def after_import(name: str) -> Callable[[Callable[[Any], None]], Callable[[ModuleType], None]]:
    def register(mend: Callable[[Any], None]) -> Callable[[ModuleType], None]:
        _boot.after_import[name] = mend
        return mend

    return register


@after_import("subprocess")
def _subprocess(module: Any) -> None:
    sys.modules.pop("wasible.system.popen", None)  # it has the module of an import that was taken back
    import importlib

    popen = importlib.import_module("wasible.system.popen")
    module.Popen, module.run, module.call = popen.Popen, popen.run, popen.call


@after_import("tempfile")
def _tempfile(module: Any) -> None:
    def in_memory(make: Callable[..., object]) -> Callable[..., object]:
        @functools.wraps(make)
        def held(*args: object, **options: object) -> object:
            scratch.is_making = True
            try:
                return make(*args, **options)
            finally:
                scratch.is_making = False

        return held

    class Closer(module._TemporaryFileCloser):  # type: ignore[misc]
        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(*args, **options)
            if self.delete:
                scratch.closers.add(self)

    module._TemporaryFileCloser = Closer
    module._mkstemp_inner, module.mkdtemp = in_memory(module._mkstemp_inner), in_memory(module.mkdtemp)
    module._gettempdir = lambda: module.tempdir or scratch.default_folder()


def _copy_there(src: Any, dst: Any, follow: bool, **fields: object) -> bool:
    """Copies a plain file without bringing it here, and reports whether that was possible."""
    old, new = status.locate(src), status.locate(dst)
    if host.on_controller or old.startswith((status.PACKAGES, "/proc/", "/sys/")) or scratch.root_of(old) or new in content.opened:
        return False
    source = status.describe(old, follow, src)
    if source.get("type") != "file" or not source.get("readable") or scratch.root_of(new) and source.get("size", 0) < content.PIECE:
        return False
    new = scratch.make_real(new)
    if (there := status.describe(new, True, dst)).get("type"):
        is_same = all(source.get(key) == there.get(key) for key in ("inode", "device"))
        if is_same or not there.get("writable") or not content.Content(new, there).is_replaceable():
            return False
    elif "umask" in machine.fixed:
        fields["mode"] = 0o666 & ~machine.umask()
    machine.do("write", dst, path=new, follow=True, in_place=True, **{"from": old}, **fields)
    return True


@after_import("shutil")
def _shutil(module: Any) -> None:
    copy_here = module.copyfile

    def copyfile(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
        return dst if _copy_there(src, dst, follow_symlinks) else copy_here(src, dst, follow_symlinks=follow_symlinks)

    def copy2(src: Any, dst: Any, *, follow_symlinks: bool = True) -> Any:
        if os.path.isdir(dst):
            dst = os.path.join(dst, os.path.basename(src))
        if not _copy_there(src, dst, follow_symlinks, carry="attributes"):
            copy_here(src, dst, follow_symlinks=follow_symlinks)
        module.copystat(src, dst, follow_symlinks=follow_symlinks)
        return dst

    for function in (module.copytree, module.move):
        function.__defaults__ = tuple(copy2 if default is module.copy2 else default for default in function.__defaults__)
    # The write operation carries extended attributes, and keeps those of a file that it replaces.
    module.copyfile, module.copy2, module._copyxattr = copyfile, copy2, lambda *args, **options: None


@after_import("inspect")
def _inspect(module: Any) -> None:
    """To describe a frame it would ask the machine about the file of every module."""
    find_file, find_module = module.getsourcefile, module.getmodule
    module.getsourcefile = lambda thing: file if (file := module.getfile(thing)) in _boot.by_file else find_file(thing)
    module.getmodule = lambda thing, _filename=None: (
        sys.modules.get(thing.f_globals.get("__name__", "")) if module.isframe(thing) else find_module(thing, _filename)
    )


@after_import("platform")
def _platform(module: Any) -> None:
    module.node = process.hostname
    module.libc_ver = _libc_ver


def _libc_ver(*args: object, **options: object) -> tuple[str, str]:
    try:
        name, _, version = ("" if host.on_controller else machine.tool("getconf", "GNU_LIBC_VERSION", query=True).decode()).strip().partition(" ")
    except (OSError, host.Unsupported):
        return "", ""
    return name, version


@after_import("sysconfig")
def _sysconfig(module: Any) -> None:
    module._init_posix = lambda variables: variables.update(TZPATH="/usr/share/zoneinfo", EXT_SUFFIX=".so", Py_GIL_DISABLED=0)


@after_import("hashlib")
def _hashlib(module: Any) -> None:
    def pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
        inner, outer = module.new(hash_name), module.new(hash_name)
        size = inner.digest_size if dklen is None else dklen
        if iterations < 1 or size < 1:
            raise ValueError("iterations and key length must be greater than 0")
        key = (module.new(hash_name, password).digest() if len(password) > inner.block_size else bytes(password)).ljust(inner.block_size, b"\0")
        inner.update(bytes(byte ^ 0x36 for byte in key))
        outer.update(bytes(byte ^ 0x5C for byte in key))
        derived = b""
        while len(derived) < size:
            link, block = bytes(salt) + (len(derived) // inner.digest_size + 1).to_bytes(4), 0
            for _ in range(iterations):
                first, second = inner.copy(), outer.copy()
                first.update(link)
                second.update(first.digest())
                link = second.digest()
                block ^= int.from_bytes(link)
            derived += block.to_bytes(inner.digest_size)
        return derived[:size]

    module.pbkdf2_hmac = pbkdf2_hmac


@after_import("passlib.handlers.bcrypt")
def _passlib(module: Any) -> None:
    """It would test our bcrypt for old faults whenever htpasswd is imported, which needs a host and a grant. This is what it would find."""
    if backend := getattr(module, "_BcryptBackend", None):
        backend._workrounds_initialized, backend._lacks_20_support, backend._fallback_ident = True, True, "$2b$"


@after_import("importlib.metadata")
def _metadata(module: Any) -> None:
    def version(distribution_name: str) -> str:
        if found := _boot.ask("version", distribution_name).decode():
            return found
        if host.is_plugins(sys._getframe(1).f_code.co_filename):
            _refuse_in_module(f"Asking whether the host has the Python package {distribution_name}")
        raise module.PackageNotFoundError(distribution_name)

    def distributions(**options: object) -> object:
        if sys._getframe(1).f_globals is not vars(module):  # libraries look for entry points, and do without
            _refuse_in_module(_LISTING)
        return module.Distribution.discover(**options)

    module.version, module.distributions = version, distributions


_LISTING = "Listing the host's Python packages"


def _refuse_in_module(what: str) -> None:
    """A module would report the sandbox's interpreter as the host's."""
    if host.touch() and not host.on_controller:
        raise host.Unsupported(what)


@after_import("pkg_resources")
def _pkg_resources(module: Any) -> None:
    each = module.WorkingSet.__iter__

    def listed(working_set: object) -> object:
        if sys._getframe(1).f_globals is not vars(module):
            _refuse_in_module(_LISTING)
        return each(working_set)

    module.WorkingSet.__iter__ = listed


@after_import("zoneinfo._common")
def _zoneinfo(module: Any) -> None:
    from_package = module.load_tzdata

    def load_tzdata(key: str) -> object:
        try:
            return from_package(key)
        except module.ZoneInfoNotFoundError:
            if machine.send({"op": "stat", "path": f"/usr/share/zoneinfo/{key}"})[0].get("error", {}).get("code") != "refused":
                raise
        need = 'controller: {read: ["/usr/share/zoneinfo/**"]}' if host.on_controller else 'read: ["/usr/share/zoneinfo/**"]'
        raise host.Unsupported(f"Reading the time zone {key} without a grant", f"Add this to the plugin's grant: {need}")

    module.load_tzdata = load_tzdata


def _source_lines(filename: str, module_globals: object = None) -> list[str]:
    if filename not in _boot.by_file:
        return []
    name = _boot.by_file[filename]
    source = _boot.Loader(name, _boot.ask("source", name))
    lines = [] if source.is_compiled else source.body.decode(errors="replace").splitlines(keepends=True)
    linecache.cache[filename] = len(source.body), None, lines, filename
    return lines


def install() -> None:
    if "inspect" in sys.modules:  # the runtime itself has brought it in
        _inspect(sys.modules["inspect"])
    vars(linecache)["updatecache"] = _source_lines
