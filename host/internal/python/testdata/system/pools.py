"""A module that passes under CPython too, but for its last part."""

import json
import queue
import threading
from concurrent import futures
from multiprocessing.pool import ThreadPool


def raises(kind, function, *args):
    try:
        function(*args)
    except kind:
        return True
    return False


if __name__ == "__main__":
    seen = []
    with futures.ThreadPoolExecutor(1, initializer=seen.append, initargs=["first"]) as pool:
        pool.submit(seen.append, "unasked")
        assert list(pool.map(pow, [2, 3], [2, 2])) == [4, 9]
        assert [type(job.exception()) for job in futures.as_completed([pool.submit(int, "x")])] == [ValueError]
    assert seen == ["first", "unasked"] and raises(RuntimeError, pool.submit, int)

    with ThreadPool(2) as pool:
        assert pool.map(int, "12") == [1, 2] and pool.starmap(pow, [(2, 3)]) == [8] and list(pool.imap(int, "3")) == [3]
        assert pool.apply_async(int, ["11"], {"base": 2}, seen.append).get(1) == 3 == seen[-1]
        assert raises(ValueError, pool.map_async(int, "1x").get)
    assert raises(ValueError, pool.apply, int)

    assert not threading.Event().wait(0.01) and raises(queue.Empty, queue.Queue().get, True, 0.01)
    try:
        futures.ThreadPoolExecutor().submit(queue.Queue().get)
    except RuntimeError as error:
        print(json.dumps({"msg": str(error)}))
