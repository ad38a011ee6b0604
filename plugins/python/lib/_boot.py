"""The first Python to run: it makes imports ask the host. Only built-in and frozen modules exist yet."""

import _frozen_importlib
import marshal
import sys

import _wasible

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType

finished: "list[str]" = []  # modules, each after those that it has imported
lacks: "dict[str, str]" = {}  # modules that were not found, each with the host's reason if it has one
by_file: "dict[str, str]" = {}  # the module that each file in a traceback is of
around_import: "dict[str, Callable[[Callable[[], None]], None]]" = {}  # is given a module's code to run, and sets the scene for it
after_import: "dict[str, Callable[[ModuleType], None]]" = {}  # mends a module that expects more of the system than a guest has


class Loader:
    """Holds the host's answer for one module."""

    def __init__(self, name: str, answer: bytes) -> None:
        is_package, file, shown, self.body = answer[1:].split(b"\0", 3)
        self.name, self.is_compiled, self.is_folder = name, answer[:1] == b"c", is_package == b"true"
        self.path, self.shown = file.decode(), shown.decode()

    def spec(self, name: str) -> "ModuleSpec":
        spec = _frozen_importlib.ModuleSpec(name, self, origin=self.path)  # type: ignore[arg-type]
        spec.has_location = True
        if self.is_folder:
            spec.submodule_search_locations = [self.path.rpartition("/")[0]]
        return spec

    def is_package(self, name: str) -> bool:
        return self.is_folder

    def get_code(self, name: str) -> "CodeType":
        body, self.body = self.body or Loader(self.name, ask("module", self.name)).body, b""
        by_file[self.shown] = self.name
        code: CodeType = marshal.loads(body) if self.is_compiled else compile(body, self.shown, "exec", dont_inherit=True)
        return code

    def get_source(self, name: str) -> "str | None":
        source = Loader(self.name, ask("source", self.name))
        return None if source.is_compiled else source.body.decode(errors="replace")

    def get_data(self, path: str) -> bytes:
        with open(path, "rb") as file:
            return file.read()

    def get_resource_reader(self, name: str) -> object:
        from importlib.resources.readers import FileReader

        return FileReader(self)  # type: ignore[arg-type]

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        code = self.get_code(self.name)
        if self.name in around_import:
            around_import[self.name](lambda: exec(code, module.__dict__))
        else:
            exec(code, module.__dict__)
        finished.append(self.name)
        if self.name in after_import:
            after_import[self.name](module)


def ask(word: str, subject: str = "") -> bytes:
    """Puts a query to the host's library. It tells nothing of any task."""
    return _wasible.load(f"{word} {subject}".encode(errors="replace"))


class Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        answer = ask("module", name) if name != "__main__" else b"-"
        if answer[:1] == b"-":
            lacks[name] = answer[1:].decode()
            return None
        return Loader(name, answer).spec(name)


def start() -> "Callable[[bytes], bytes]":
    # With no folders to search, Python's own finder for them could only ask the target for code.
    sys.meta_path[:] = [finder for finder in sys.meta_path if getattr(finder, "__name__", "") != "PathFinder"]
    from wasible import serve

    return serve.serve


sys.meta_path.append(Finder)
