"""A progress bar on a terminal, and plain lines in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

log = logging.getLogger("kgbuild")
_LINE_SECONDS = 15


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. Silent unless `log` shows INFO."""
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=1)
            yield lambda share: bar.update(task, completed=share)
        return
    started = shown = time.monotonic()
    first: float | None = None  # a resumed job does not start at 0

    def line(share: float) -> None:
        nonlocal shown, started, first
        now = time.monotonic()
        if first is None:
            first, started = share, now
        elif now - shown >= _LINE_SECONDS and first < share < 1:
            shown = now
            left = timedelta(seconds=round((now - started) * (1 - share) / (share - first)))
            log.info("%s: %d%%, %s left", title, share * 100, left)

    yield line
