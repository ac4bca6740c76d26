"""Calls a function on many items in other processes, and gives the results in order.

`multiprocessing` will not do. It runs a user's script again in each worker, passes all results
through one pipe, and leaves its workers behind when the parent is killed.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_processes(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """At most two items a worker are held at once. The function must be one that pickles."""
    idle: SimpleQueue[Any] = SimpleQueue()

    def call(item: Item) -> Any:
        worker = idle.get()
        try:
            pickle.dump((function, item), worker.stdin, pickle.HIGHEST_PROTOCOL)
            worker.stdin.flush()
            result = pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise ChildProcessError("a helper process ended, perhaps for lack of memory") from error
        finally:
            idle.put(worker)
        if isinstance(result, Exception):
            raise result
        return result

    with ThreadPoolExecutor(workers) as threads, ExitStack() as stack:
        for _ in range(workers):
            idle.put(_start(stack))
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(threads.submit(call, item))
            if len(waiting) == 2 * workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _start(stack: ExitStack) -> subprocess.Popen[bytes]:
    stack.enter_context(suppress(BrokenPipeError))  # from closing a pipe that an item is still in
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # so Ctrl-C reaches only the parent
    )
    stack.enter_context(worker)
    stack.callback(worker.kill)
    return worker


def _serve() -> None:
    """Until the parent's end of a pipe closes, which it does however the parent ends."""
    with (
        suppress(EOFError, BrokenPipeError, pickle.UnpicklingError),
        open(sys.stdout.fileno(), "wb", closefd=False) as results,
    ):
        while True:
            function, item = pickle.load(sys.stdin.buffer)
            try:
                result = function(item)
            except Exception as error:
                result = error
            pickle.dump(result, results, pickle.HIGHEST_PROTOCOL)
            results.flush()


if __name__ == "__main__":
    _serve()
