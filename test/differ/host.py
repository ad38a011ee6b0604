"""Sets up starting states on a lab host, and describes the states that tasks leave.

    host.py BATCH start|finish ID...    set up pairs, or look at them and clear up
    host.py BATCH turn OLD NEW          finish one pair and start the next; "-" for none

BATCH is a folder with pairs.json. Each state is added to states.json there, as a line.
"""

import grp
import hashlib
import json
import os
import pwd
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any, TypedDict

# Files get this time after set-up, so that a task's touch shows.
OLD = 1_600_000_000
MAX_TEXT = 4000


class Pair(TypedDict):
    folder: str
    start: str
    probe: str
    clear: str
    skip: list[str] | None


def shell(script: str, folder: str) -> str:
    if not script.strip():
        return ""
    done = subprocess.run(
        ["sh", "-c", script], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    return done.stdout.decode(errors="backslashreplace")


def walk(folder: str, skip: list[str]) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in skip]
        yield from (os.path.join(parent, name) for name in folders + files if name not in skip)


def name_of(number: int, find: Callable[[int], Any]) -> str:
    try:
        return str(find(number)[0])
    except KeyError:
        return str(number)


def describe(path: str) -> dict[str, object]:
    info = os.lstat(path)
    entry: dict[str, object] = {
        "mode": stat.filemode(info.st_mode),
        "owner": name_of(info.st_uid, pwd.getpwuid),
        "group": name_of(info.st_gid, grp.getgrgid),
        "mtime": int(info.st_mtime),
    }
    # Reading a file may move its access time, so only one that a task chose counts.
    if info.st_atime != OLD and abs(info.st_atime - time.time()) > 86400:
        entry["atime"] = int(info.st_atime)
    if stat.S_ISLNK(info.st_mode):
        entry["target"] = os.readlink(path)
    if stat.S_ISREG(info.st_mode):
        with open(path, "rb") as file:
            data = file.read()
        entry["links"] = info.st_nlink
        long = len(data) > MAX_TEXT
        entry["content"] = hashlib.sha1(data).hexdigest() if long else data.decode(errors="backslashreplace")
    return entry


def start(pair: Pair) -> None:
    folder = pair["folder"]
    if os.path.exists(folder):
        clear(pair)
    os.makedirs(folder)
    began = time.time() - 1
    shell(pair["start"], folder)
    # Listing a folder moves its access time, so all are listed first.
    for path in [*walk(folder, pair["skip"] or []), folder]:
        if os.lstat(path).st_mtime >= began:
            os.utime(path, (OLD, OLD), follow_symlinks=False)


def clear(pair: Pair) -> None:
    shell(f"{pair['clear']}\nrm -rf {pair['folder']}", "/")


def finish(pair: Pair) -> dict[str, object]:
    folder = pair["folder"]
    files = {os.path.relpath(path, folder): describe(path) for path in walk(folder, pair["skip"] or [])}
    probe = shell(pair["probe"], folder if os.path.isdir(folder) else "/")
    clear(pair)
    return {"files": files, "probe": probe}


def main() -> None:
    batch, verb, *ids = sys.argv[1:]
    with open(f"{batch}/pairs.json", encoding="utf-8") as file:
        pairs: dict[str, Pair] = json.load(file)
    steps = zip(["finish", "start"] if verb == "turn" else [verb] * len(ids), ids, strict=True)
    with open(f"{batch}/states.json", "a", encoding="utf-8") as states:
        for step, name in steps:
            if name == "-":
                continue
            if step == "start":
                start(pairs[name])
            else:
                print(json.dumps({name: finish(pairs[name])}), file=states)


main()
