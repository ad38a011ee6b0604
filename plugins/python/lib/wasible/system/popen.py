"""subprocess.Popen. A command runs from start to end in one operation, once its input is complete and its outcome is wanted."""

import contextlib
import os
import subprocess
import types
from collections.abc import Callable, Iterator
from typing import Any

from wasible import host
from wasible.system import commands, descriptors, environment, machine
from wasible.system.descriptors import Description, Pipe
from wasible.wire import as_bytes

_run = subprocess.run


@contextlib.contextmanager
def at_once(timeout: float | None = None) -> Iterator[None]:
    """Is for callers that are known to wait. It spares the round trip that looks for the program."""
    machine.fixed["at once"] = timeout
    try:
        yield
    finally:
        machine.fixed.pop("at once", None)


def _prepared(argv: list[str], prepare: Callable[[], object] | None) -> commands.Command:
    """Lets preexec_fn change the surroundings of this command alone."""
    if prepare is None:
        return commands.here(argv)
    own, variables = {key: machine.fixed.get(key) for key in ("cwd", "umask")}, dict(environment.changes)
    machine.fixed["in child"] = True
    try:
        prepare()
        return commands.here(argv)
    finally:
        for key in (*own, "in child"):
            machine.fixed.pop(key, None)
        machine.fixed.update({key: value for key, value in own.items() if value is not None})
        environment.changes.clear()
        environment.changes.update(variables)


def _take_source(stdin: Any) -> "Popen | None":
    """Returns the command whose output this is, if the two can run side by side on the host. It then waits for the second."""
    if stdin is None or host.on_controller or host.request.get("check"):
        return None
    for start in machine.unstarted:
        if isinstance(source := getattr(start, "__self__", None), Popen) and source.stdout is stdin and source._can_lead:
            machine.unstarted.remove(start)
            return source
    return None


class Popen:
    __class_getitem__: Any = classmethod(types.GenericAlias)

    def __init__(
        self, args: Any, bufsize: int = -1, executable: Any = None, stdin: Any = None, stdout: Any = None, stderr: Any = None,
        preexec_fn: Callable[[], object] | None = None, close_fds: bool = True, shell: bool = False, cwd: Any = None, env: Any = None,
        universal_newlines: bool | None = None, startupinfo: None = None, creationflags: int = 0, restore_signals: bool = True,
        start_new_session: bool = False, pass_fds: Any = (), *, user: Any = None, group: Any = None, extra_groups: Any = None,
        encoding: str | None = None, errors: str | None = None, text: bool | None = None, umask: int = -1, pipesize: int = -1,
        process_group: int | None = None,
    ) -> None:  # fmt: skip
        if pass_fds or (user, group, extra_groups) != (None, None, None):
            raise host.Unsupported("Giving a command further descriptors, or another user or group,")
        self.args, self.encoding, self.errors = args, encoding, errors
        self.text_mode = self.universal_newlines = bool(encoding or errors or text or universal_newlines)
        self.returncode: int | None = None
        self.pid = os.getpid() + 1
        self._status: int | None = None
        self._has_started = self._is_overdue = False
        argv = [os.fsdecode(word) for word in ([args] if isinstance(args, str | bytes) or hasattr(args, "__fspath__") else args)]
        if shell:
            merges = stderr == subprocess.STDOUT and not host.on_controller
            argv = ["/bin/sh", "-c", "exec 2>&1; " * merges + argv[0], *argv[1:]]
        if executable:
            argv[0] = os.fsdecode(executable)
        if any("\0" in word for word in argv):
            raise ValueError("embedded null byte")
        self._command = command = _prepared(argv, preexec_fn)
        if env is not None:
            command.env = {os.fsdecode(name): os.fsdecode(value) for name, value in env.items()}
        if cwd is not None:
            command.folder = machine.absolute(cwd)
        if umask >= 0:
            command.umask = umask
        self._source = _take_source(stdin)
        self._can_lead = stdin in (None, subprocess.DEVNULL) and stderr != subprocess.STDOUT
        self._result: host.Result | None = None  # of a run that has been made for it
        self._connect(stdin, stdout, stderr)
        self._timeout: float | None = machine.fixed.get("at once")
        if "at once" not in machine.fixed:
            command.require_program()
            if self.stdin is None:
                machine.unstarted.append(self._start)
            machine.at_end.append(self._start)
        elif self.stdin is None:
            self._start()

    def _connect(self, stdin: Any, stdout: Any, stderr: Any) -> None:
        self._ends: list[int] = []  # the command's own descriptors
        self.stdin, self.stdout = self._stream(stdin, 0), self._stream(stdout, 1)
        self.stderr = self._stream(self._ends[1] if stderr == subprocess.STDOUT else stderr, 2)

    def _stream(self, given: Any, number: int) -> Any:
        if given != subprocess.PIPE:
            end = Description() if given == subprocess.DEVNULL else descriptors.get(number if given is None else given)
            self._ends.append(descriptors.add(end))
            return None
        queue = bytearray()
        ours, theirs = (Pipe(queue, flags) for flags in ((os.O_RDONLY, os.O_WRONLY) if number else (os.O_WRONLY, os.O_RDONLY)))
        ours.before_read, ours.before_write = self._start, self._require_unstarted
        if number == 0:
            ours.after_close = lambda: None if self._has_started else machine.unstarted.append(self._start)
        self._ends.append(descriptors.add(theirs))
        mode = ("r" if number else "w") + ("" if self.text_mode else "b")
        return open(descriptors.add(ours), mode, encoding=self.encoding, errors=self.errors)

    def _require_unstarted(self) -> None:
        if self._has_started:
            raise host.Unsupported(f"Writing to {self._command.argv[0]} after reading from it or waiting for it")

    def _start(self) -> None:
        if self._has_started:
            return
        if self.stdin and not self.stdin.closed:
            self.stdin.flush()
        self._has_started, self._status = True, -9
        try:
            if (source := self._source) and not source._has_started and (both := self._command.run_after(source._command, self._timeout)):
                source._result, self._result = both
                source._start()
            result = self._result
            if result is None:
                result = self._command.run(descriptors.read_all(descriptors.get(self._ends[0])), self._timeout)
            self._status = result.get("rc", 0)
            for end, field in zip(self._ends[1:], ("stdout", "stderr"), strict=True):
                if field in result:
                    descriptors.write(end, as_bytes(result[field]))
        except TimeoutError:
            if self._timeout is None:
                raise
            self._is_overdue = True
        finally:
            for end in self._ends:
                descriptors.close(end)

    def wait(self, timeout: float | None = None) -> int:
        if not self._has_started and timeout is not None:
            self._timeout = timeout
        self._start()
        if self._is_overdue:
            self._is_overdue = False
            raise subprocess.TimeoutExpired(self.args, self._timeout or 0)
        assert self._status is not None
        self.returncode = self._status
        return self._status

    def poll(self) -> int | None:
        return None if self.stdin and not self.stdin.closed and not self._has_started else self.wait()

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if self.stdin and not self.stdin.closed:
            if input:
                self.stdin.write(input)
            self.stdin.close()
        self.wait(timeout)
        outputs = [None if stream is None else stream.read() for stream in (self.stdout, self.stderr)]
        self._close()
        return outputs[0], outputs[1]

    def send_signal(self, sig: int) -> None:
        if not self._has_started:
            raise host.Unsupported(f"Signalling {self._command.argv[0]} while it runs")

    def terminate(self) -> None:
        self.send_signal(15)

    def kill(self) -> None:
        self.send_signal(9)

    def _close(self) -> None:
        for stream in filter(None, (self.stdin, self.stdout, self.stderr)):
            stream.close()

    def __enter__(self) -> "Popen":
        return self

    def __exit__(self, *_: object) -> None:
        self._close()
        self.wait()


def run(*args: Any, timeout: float | None = None, **options: Any) -> Any:
    with at_once(timeout):
        return _run(*args, timeout=timeout, **options)


def call(*args: Any, **options: Any) -> int:
    return int(run(*args, **options).returncode)
