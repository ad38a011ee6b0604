"""Packs the standard library as compiled code: one marshalled code object for each file, under that file's name."""

import marshal
import sys
import zipfile
from pathlib import Path

# Tests, windows, terminals, installers, and what rests on C that the interpreter lacks.
LEFT_OUT = {
    "__phello__", "_pyrepl", "antigravity", "ctypes", "curses", "ensurepip", "idlelib", "pydoc_data", "sqlite3",
    "test", "this", "tkinter", "turtle", "turtledemo", "venv",
}  # fmt: skip


def main(library: str, output: str) -> None:
    with zipfile.ZipFile(output, "w") as archive:
        for path in sorted(Path(library).rglob("*.py")):
            name = path.relative_to(library)
            if name.parts[0].removesuffix(".py") not in LEFT_OUT:
                code = compile(path.read_bytes(), f"<stdlib>/{name}", "exec", dont_inherit=True)
                archive.writestr(zipfile.ZipInfo(str(name)), marshal.dumps(code), zipfile.ZIP_DEFLATED, 9)


main(*sys.argv[1:])
