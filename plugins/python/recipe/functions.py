"""Answers configure's questions about functions from the index of zig's libc, which spares some 300 links."""

import re
import struct
import sys
from pathlib import Path

INDEX = 68  # after the archive's magic and its first header


def symbols(archive: bytes) -> list[str]:
    size = int(archive[56:66])
    (count,) = struct.unpack_from(">I", archive, INDEX)
    return archive[INDEX + 4 + 4 * count : INDEX + size].decode().split("\0")


def main(cache: str, configure: str) -> None:
    known = {name for archive in Path(cache).glob("o/*/lib*.a") for name in symbols(archive.read_bytes())}
    if "malloc" not in known:
        sys.exit(f"zig has built no libc in {cache}")
    for name in sorted(set(re.findall(r'ac_fn_c_check_func "\$LINENO" "(\w+)"', Path(configure).read_text()))):
        print(f"ac_cv_func_{name}={'yes' if name in known else 'no'}")


main(*sys.argv[1:])
