"""Runs one command with the exec operation."""

import dataclasses
import errno
import os
from collections.abc import Mapping

from wasible import host
from wasible.host import Op, Result
from wasible.system import clock, content, environment, errors, machine, scratch


def which(name: str) -> str:
    """Looks on the task's own PATH, and in the sbin folders."""
    machine.start_commands()
    if (path := machine.known.get(("which", name))) is None:
        path = machine.send({"op": "which", "name": name})[0].get("path", "")
        machine.remember(("which", name), path)
    return str(path)


@dataclasses.dataclass
class Command:
    argv: list[str]
    env: Mapping[str, str]
    folder: str | None
    umask: int | None

    def _differences(self) -> tuple[dict[str, str], list[str]]:
        """Returns the variables for the operation, and the words for env(1) that say what the operation cannot."""
        inherited = environment.inherited()
        added = {name: text for name, text in self.env.items() if inherited.get(name) != text}
        words = [word for name in inherited if name not in self.env for word in ("-u", name)]
        if host.on_controller:  # a grant there names the program, and the plugin sees too little to clear the rest anyway
            words = []
        words += [f"{name}={added.pop(name)}" for name in list(added) if not (name.isascii() and name.isidentifier())]
        return added, words

    def require_program(self) -> None:
        """Fails as starting it would, for a command that runs later or through another."""
        program = self.argv[0]
        if self.folder and not host.on_controller and not os.path.isdir(self.folder):
            raise errors.error(errno.ENOTDIR if os.path.exists(self.folder) else errno.ENOENT, self.folder)
        if "/" in program:
            if host.on_controller:
                return
            candidates = [os.path.join(self.folder or "", program)]
        elif self.env.get("PATH") == environment.inherited().get("PATH") or host.on_controller:
            if machine.send({"op": "which", "name": program})[0] == {}:
                raise errors.error(errno.ENOENT, program)
            return
        else:
            candidates = [os.path.join(folder, program) for folder in self.env.get("PATH", os.defpath).split(":")]
        if not any(os.path.isfile(path) and os.access(path, os.X_OK) for path in candidates):
            raise errors.error(errno.EACCES if any(map(os.path.exists, candidates)) else errno.ENOENT, program)

    def _operation(self) -> Op:
        added, words = self._differences()
        prefix = ["env", *words] if words else []
        if self.umask is not None:
            prefix = ["/bin/sh", "-c", f'umask {self.umask:03o} && exec "$@"', "sh", *prefix]
        if prefix:
            self.require_program()
        folder, *words = scratch.for_command([self.folder or "", *self.argv, *added.values()])
        count = len(self.argv)
        return {"op": "exec", "argv": prefix + words[:count], "env": dict(zip(added, words[count:], strict=True)), "dir": folder}

    def run(self, data: bytes = b"", timeout: float | None = None) -> Result:
        """Raises TimeoutError if its time runs out."""
        try:
            return self._run(self._operation(), data, timeout)
        except machine.Refused as refusal:
            raise refusal if host.on_controller else machine.Stopped(refusal.message) from None

    def run_after(self, first: "Command", timeout: float | None) -> tuple[Result, Result] | None:
        """Runs both as a pipeline on the host, so that no dump of a database has to pass through here. Returns nothing if it cannot."""
        source, sink = first._operation(), self._operation()
        own = sink["env"].keys() - source["env"].keys()  # the operation has one folder and environment, which the shell can only take from
        if source["dir"] != sink["dir"] or not source["env"].items() <= sink["env"].items() or own & environment.inherited().keys():
            return None
        machine.fixed["pipelines"] = number = machine.fixed.get("pipelines", 0) + 1
        ending = f"{scratch.private_folder()}/pipeline-{number}"  # gets the first's complaints, and last a line with its status
        words, count = [f'"${{{at + 1}}}"' for at in range(len(source["argv"] + sink["argv"]))], len(source["argv"])
        left, right = "".join(f"unset {name}; " for name in sorted(own)) + f"exec {' '.join(words[:count])}", f"exec {' '.join(words[count:])}"
        script = f"""{{ ({left}); printf '\\n%d' $? >&2; }} 2>"$0" | ({right})"""
        try:
            result = self._run({**sink, "argv": ["/bin/sh", "-c", script, ending, *source["argv"], *sink["argv"]]}, b"", timeout)
        except machine.Refused:  # a narrow grant has no shell, and may have each of the two
            return None
        with open(ending, "rb") as file:
            complaints, _, status = file.read().rpartition(b"\n")
        return {"rc": int(status), "stderr": complaints}, result

    def _run(self, op: Op, data: bytes, timeout: float | None) -> Result:
        content.sync()
        result = clock.wait({**op, "data": data} if data else op, timeout)
        content.expect_changes()
        if (failure := result.get("error")) is None:
            return result
        raise machine.as_error(failure, self.folder if failure.get("message", "").endswith(f"'{self.folder}'") else self.argv[0])


def here(argv: list[str]) -> Command:
    """Returns a command in the plugin's present surroundings."""
    return Command(argv, environment.current(), machine.fixed.get("cwd"), machine.fixed.get("umask"))
