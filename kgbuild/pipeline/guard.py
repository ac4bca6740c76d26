"""Keeps one bad document from costing the others, whether it raises, hangs or kills its worker."""

import errno
import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from kgbuild.errors import KgbuildError
from kgbuild.io import storage
from kgbuild.pipeline.work import WorkFolder

Item = TypeVar("Item")
Result = TypeVar("Result")

_TRIES = 2  # for a document alone, after one with its batch
_TIMEOUT_CHARS = 10_000  # `document_timeout` is for a text this long, and grows with a longer one
_RAISE_IT = "If it is only slow, raise document_timeout."

_deadline: float | None = None  # of the watchdog, of which a process has only one


class _Overdue(BaseException):
    """Not an Exception, so that no reader takes it for a damaged file."""


def broken_worker(cause: str) -> KgbuildError:
    return KgbuildError(
        f"A worker or its device failed, through no fault of the documents. {cause}\n"
        "No target was changed, and finished work is safe. Remove the cause, or try --device cpu, "
        "and run the same command again."
    )


@dataclass(frozen=True)
class Guard:
    """In a worker, a marker in the work folder stands for each attempt under way.

    A dead worker's task is started again. A marker left behind tells the new worker which
    attempt was fatal. A hang is turned into such a death.
    """

    seconds: float
    work: WorkFolder
    markers: str | None = None  # None in the user's own process, which must not be killed

    def run(
        self,
        task: str,
        items: Sequence[Item],
        size: Callable[[Item], int],
        work: Callable[[Sequence[Item]], list[Result]],
        harmless: Callable[[], Item] | None = None,
    ) -> tuple[list[Result], list[tuple[Item, str, str]]]:
        """The results, and each item that failed with a reason and its detail.

        An item is blamed only if the worker can still do the `harmless` one.
        """
        if len(items) > 1:
            together = self._attempt(task, sum(map(size, items)), work, items)
            if isinstance(together, list):
                return together, []
        results, failures = [], []
        for number, item in enumerate(items):
            for attempt in range(_TRIES):
                alone = self._attempt(f"{task}-{number}-{attempt}", size(item), work, [item])
                if isinstance(alone, list):
                    results += alone
                    break
            else:
                assert isinstance(alone, tuple)
                failures.append((item, *alone))
                if harmless:
                    self._prove_sound(f"{task}-{number}-proof", lambda _: work([harmless()]))
        return results, failures

    def fatal_attempts(self) -> int:
        fs, folder = storage.filesystem(self.work.url(f"{self.markers}"))
        return len(fs.find(folder))

    def limit(self, chars: int) -> float:
        return self.seconds * max(1, chars / _TIMEOUT_CHARS)

    def _prove_sound(self, name: str, work: Callable[[Sequence[Item]], list[Result]]) -> None:
        if isinstance(outcome := self._attempt(name, _TIMEOUT_CHARS, work, []), tuple):
            raise broken_worker(f"Even a plain sentence {outcome[0]}. {outcome[1]}")

    def _attempt(
        self,
        name: str,
        size: int,
        work: Callable[[Sequence[Item]], list[Result]],
        items: Sequence[Item],
    ) -> list[Result] | tuple[str, str]:
        marker = f"{self.markers}/{name}"
        if self.markers and self.work.exists(marker):
            return "hung or killed its worker", _RAISE_IT
        seconds = self.limit(size)
        try:
            with self._fatal_after(seconds, marker) if self.markers else _raise_after(seconds):
                return work(items)
        except _Overdue:
            return "took too long", _RAISE_IT
        except KgbuildError:
            raise
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise broken_worker(f"{error}.") from error
            return "failed", f"{type(error).__name__}: {error}"

    @contextmanager
    def _fatal_after(self, seconds: float, marker: str) -> Iterator[None]:
        self.work.put(marker, b"")
        try:
            with exit_after(seconds):
                yield
        finally:
            self.work.remove(marker)


@contextmanager
def exit_after(seconds: float) -> Iterator[None]:
    """This watchdog needs no interpreter lock, so it also ends a hang inside native code."""
    _watch(seconds)
    try:
        yield
    finally:
        _watch(None)


@contextmanager
def clock_stopped() -> Iterator[None]:
    """For a wait that no document is to blame for, and that has a limit of its own."""
    left = _deadline and max(_deadline - time.monotonic(), 0.001)
    _watch(None)
    try:
        yield
    finally:
        _watch(left)


def _watch(seconds: float | None) -> None:
    global _deadline
    _deadline = seconds and time.monotonic() + seconds
    if seconds:
        faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)
    else:
        faulthandler.cancel_dump_traceback_later()


@contextmanager
def _raise_after(seconds: float) -> Iterator[None]:
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield
        return

    def overdue(*_: object) -> None:
        raise _Overdue

    handler = signal.signal(signal.SIGALRM, overdue)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
