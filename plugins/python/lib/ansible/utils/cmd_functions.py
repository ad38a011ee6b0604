"""Running a program on the controller, which the grant must name."""

import shlex
import subprocess


def run_cmd(cmd: str, live: bool = False, readsize: int = 10) -> tuple[int, bytes, bytes]:
    done = subprocess.run(shlex.split(cmd), capture_output=True)
    return done.returncode, done.stdout, done.stderr
