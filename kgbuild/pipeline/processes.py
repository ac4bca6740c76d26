"""Runs tasks on worker processes of this machine, which start in about a second.

The pools of multiprocessing and loky give up all their workers when one dies, and leave them
running when the run is killed. Here a death costs one task, and a worker ends with its pipe.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace
from queue import SimpleQueue

from kgbuild.errors import KgbuildError
from kgbuild.extract.stages import Setup
from kgbuild.io.processes import READY, end, module_path
from kgbuild.pipeline import worker_process
from kgbuild.pipeline.guard import Guard, broken_worker
from kgbuild.pipeline.networks import Answer, Ask, Networks, Request
from kgbuild.pipeline.tasks import Outcome, Task
from kgbuild.pipeline.worker_process import send

_LOADING_SECONDS = 300
_STRAY_DEATHS = 3  # in one task, while no document was being worked on
# Each of these libraries would start a thread a core in every worker.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


def on_processes(
    tasks: Sequence[Task],
    workers: int,
    guard: Guard,
    setup: Setup | None = None,
    devices: Sequence[str] = (),
) -> Generator[Outcome, None, None]:
    """Each of `devices` gets a scorer, in this process. With none, workers run the networks."""
    idle: SimpleQueue[_Process] = SimpleQueue()

    def do(task: Task) -> Outcome:
        process = idle.get()
        try:
            return process.do(task)
        finally:
            idle.put(process)

    with ExitStack() as stack:
        scorers = [
            _scorer(replace(setup, device=device), guard, stack) for device in devices if setup
        ]
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        for number in range(workers):
            process = _Process(guard, setup, scorers[number % len(scorers)] if scorers else None)
            stack.callback(process.stop)
            idle.put(process)
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)
        for done in as_completed([threads.submit(do, task) for task in tasks]):
            yield done.result()


def _scorer(setup: Setup, guard: Guard, stack: ExitStack) -> Ask:
    """It keeps to one thread, because cuDNN keeps its plans by thread. That one may hang."""
    networks = Networks(setup)
    waiting: SimpleQueue[tuple[Request, Future[Answer]] | None] = SimpleQueue()

    def serve() -> None:
        for request, answer in iter(waiting.get, None):
            try:
                answer.set_result(networks(request))
            except Exception as error:
                answer.set_exception(error)

    threading.Thread(target=serve, daemon=True).start()
    stack.callback(waiting.put, None)

    def ask(request: Request) -> Answer:
        answer: Future[Answer] = Future()
        waiting.put((request, answer))
        try:
            return answer.result(_LOADING_SECONDS + guard.limit(request.chars))
        except TimeoutError as error:
            raise broken_worker(f"The device {setup.device} stopped answering.") from error

    return ask


class _Process:
    """A worker, which is started again whenever it dies. The guard's markers tell it why."""

    def __init__(self, guard: Guard, setup: Setup | None, ask: Ask | None) -> None:
        self._guard = replace(guard, markers=f"{guard.markers}/{uuid.uuid4().hex}")
        self._setup, self._ask = setup, ask
        self._running: subprocess.Popen[bytes] | None = None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (`stop` closes it)
        self._fatal_attempts, self._lock = 0, threading.Lock()

    def do(self, task: Task) -> Outcome:
        strays = 0
        while strays < _STRAY_DEATHS:
            try:
                return self._converse(task)
            except (EOFError, OSError, pickle.UnpicklingError):
                if not self._running:  # the system would not start it
                    raise
                last_words = self._bury()
            before, self._fatal_attempts = self._fatal_attempts, self._guard.fatal_attempts()
            strays += self._fatal_attempts == before
        raise broken_worker(last_words)

    def stop(self) -> None:
        """May come from another thread. A kill harms nothing: shards appear whole or not at all."""
        with self._lock:
            if self._running:
                end(self._running)
            self._errors.close()

    def _converse(self, task: Task) -> Outcome:
        process = self._running or self._start()
        assert process.stdin and process.stdout
        send(process.stdin, task)
        while isinstance(message := pickle.load(process.stdout), Request) and self._ask:
            send(process.stdin, self._ask(message))
        if isinstance(message, KgbuildError):
            raise message
        return message

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:  # after `stop`, the closed file makes this raise
            self._errors.seek(0)
            self._errors.truncate()
            process = self._running = subprocess.Popen(
                [sys.executable, "-P", "-m", worker_process.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": module_path()},
            )
        assert process.stdin and process.stdout
        if not any(line.endswith(READY) for line in process.stdout):
            raise EOFError
        send(process.stdin, (self._guard, self._setup, bool(self._ask)))
        return process

    def _bury(self) -> str:
        with self._lock:
            assert self._running
            status, self._running = end(self._running), None
            self._errors.seek(0)
            lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"It ended with status {status}."
