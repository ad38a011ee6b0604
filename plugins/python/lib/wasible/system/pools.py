"""Pools of threads, without threads. Each job runs to its end when it is handed in, which is one of the orders that a real pool may take.

Nothing runs beside a job, so one that waits for another could never go on. It fails by name, as a thread of the plugin's own does.
"""

import time
from collections.abc import Callable, Iterable
from typing import Any

import _boot

from wasible import host

Job = Callable[[], Any]
Outcome = tuple[bool, Any]  # whether it has returned, and its value or its exception


def _run(job: Job) -> Outcome:
    """What the sandbox lacks is not kept for later, since nobody need ask for a job's outcome."""
    try:
        return True, job()
    except host.Unsupported:
        raise
    except Exception as error:
        return False, error


def _threading(module: Any) -> None:
    """Events, queues, semaphores and futures all wait on a condition."""

    def wait(condition: Any, timeout: float | None = None) -> bool:
        if not condition._is_owned():
            raise RuntimeError("cannot wait on un-acquired lock")
        if timeout is None:
            raise host.Unsupported("Waiting for another thread")
        time.sleep(max(timeout, 0))
        return False

    module.Condition.wait = wait


def _executor(module: Any) -> None:
    from concurrent.futures import Future

    def submit(pool: Any, function: Callable[..., Any], /, *args: object, **options: object) -> Future[Any]:
        if pool._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        if prepare := pool._initializer:
            pool._initializer = None
            prepare(*pool._initargs)
        future: Future[Any] = Future()
        has_returned, outcome = _run(lambda: function(*args, **options))
        (future.set_result if has_returned else future.set_exception)(outcome)
        return future

    module.ThreadPoolExecutor.submit = submit


class _Result:
    def __init__(self, outcome: Outcome, callback: Any = None, error_callback: Any = None) -> None:
        self._has_returned, self._value = outcome
        if tell := callback if self._has_returned else error_callback:
            tell(self._value)

    def ready(self) -> bool:
        return True

    def successful(self) -> bool:
        return self._has_returned

    def wait(self, timeout: float | None = None) -> None:
        """The job has ended already."""

    def get(self, timeout: float | None = None) -> Any:
        if not self._has_returned:
            raise self._value
        return self._value


class ThreadPool:
    """That of multiprocessing."""

    def __init__(self, processes: int | None = None, initializer: Any = None, initargs: Iterable[Any] = ()) -> None:
        if processes is not None and processes < 1:
            raise ValueError("Number of processes must be at least 1")
        self._is_open = True
        if initializer:
            initializer(*initargs)

    def _each(self, func: Any, calls: Iterable[Iterable[Any]]) -> list[Outcome]:
        if not self._is_open:
            raise ValueError("Pool not running")
        return [_run(lambda: func(*args)) for args in calls]  # noqa: B023

    def apply_async(self, func: Any, args: Iterable[Any] = (), kwds: Any = None, callback: Any = None, error_callback: Any = None) -> _Result:
        return _Result(self._each(lambda: func(*args, **(kwds or {})), [()])[0], callback, error_callback)

    def starmap_async(
        self, func: Any, iterable: Iterable[Any], chunksize: object = None, callback: Any = None, error_callback: Any = None
    ) -> _Result:
        outcomes = self._each(func, iterable)
        failure = next((outcome for outcome in outcomes if not outcome[0]), None)
        return _Result(failure or (True, [value for _, value in outcomes]), callback, error_callback)

    def map_async(self, func: Any, iterable: Iterable[Any], chunksize: object = None, callback: Any = None, error_callback: Any = None) -> _Result:
        return self.starmap_async(func, zip(iterable), chunksize, callback, error_callback)

    def apply(self, func: Any, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return self.apply_async(func, args, kwds).get()

    def starmap(self, func: Any, iterable: Iterable[Any], chunksize: object = None) -> Any:
        return self.starmap_async(func, iterable).get()

    def map(self, func: Any, iterable: Iterable[Any], chunksize: object = None) -> Any:
        return self.map_async(func, iterable).get()

    def imap(self, func: Any, iterable: Iterable[Any], chunksize: object = 1) -> Iterable[Any]:
        return map(lambda outcome: _Result(outcome).get(), self._each(func, zip(iterable)))

    imap_unordered = imap

    def close(self, *_: object) -> None:
        self._is_open = False

    terminate = __exit__ = close

    def join(self) -> None:
        if self._is_open:
            raise ValueError("Pool is still running")

    def __enter__(self) -> "ThreadPool":
        return self


def _multiprocessing(module: Any) -> None:
    module.ThreadPool = ThreadPool


def install() -> None:
    _boot.after_import.update({"threading": _threading, "concurrent.futures.thread": _executor, "multiprocessing.pool": _multiprocessing})
