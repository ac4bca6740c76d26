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
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
READY = b"kgbuild's worker is ready\n"  # whatever a library printed as it loaded comes before this


def module_path() -> str:
    """A worker's PYTHONPATH. The current folder may hold a corpus, whose files must never run."""
    here, package = Path.cwd(), Path(__file__).resolve().parents[2]
    folders = (Path(entry).resolve() for entry in sys.path)
    return os.pathsep.join(str(path) for path in folders if path != here or path == package)


def in_processes(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """At most two items a worker are held at once. The function must be one that pickles."""
    idle: SimpleQueue[Any] = SimpleQueue()
    ready: set[int] = set()

    def call(item: Item) -> Any:
        worker = idle.get()
        try:
            if worker.pid not in ready and any(line.endswith(READY) for line in worker.stdout):
                ready.add(worker.pid)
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
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": module_path(), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,  # so Ctrl-C reaches only the parent
    )
    stack.callback(end, worker)
    return worker


def end(process: subprocess.Popen[bytes]) -> int:
    """Its exit status. Closing a pipe that an item is still in must not hide an earlier error."""
    process.kill()
    with suppress(OSError), process:
        pass
    return process.wait()


def _serve() -> None:
    """Until the parent's end of a pipe closes, which it does however the parent ends."""
    with (
        suppress(EOFError, BrokenPipeError, pickle.UnpicklingError),
        os.fdopen(os.dup(1), "wb") as results,
    ):
        os.dup2(2, 1)  # so that no print lands among the pickles
        results.write(READY)
        results.flush()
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
