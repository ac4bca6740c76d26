"""A worker on this machine. `processes` starts it, and they exchange pickles over its stdio.

It is a program of its own, so it never imports the user's script, as multiprocessing would.
"""

import os
import pickle
import signal
import threading
import traceback
from queue import SimpleQueue
from typing import IO, Any

from kgbuild.errors import KgbuildError
from kgbuild.io.processes import READY
from kgbuild.pipeline.tasks import ScoreTask, Worker


def send(stream: IO[bytes], message: object) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


def _listen(stream: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    """The pipe ends when the run does, however it was killed, and this process ends with it.

    If a document hangs in native code just then, the guard's watchdog ends it.
    """
    try:
        while True:
            inbox.put(pickle.load(stream))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the run's to act on
    inbox: SimpleQueue[Any] = SimpleQueue()
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that no print lands among the pickles
    threading.Thread(target=_listen, args=(incoming, inbox), daemon=True).start()
    outgoing.write(READY)
    outgoing.flush()

    def ask(message: object) -> Any:
        send(outgoing, message)
        return inbox.get()

    guard, setup, has_scorer = inbox.get()
    worker = Worker(setup, guard, ask if has_scorer else None)
    task = inbox.get()
    while True:
        try:
            outcome = worker(task) if isinstance(task, ScoreTask) else task(guard)
        except KgbuildError as error:
            outcome = error
        task = ask(outcome)


if __name__ == "__main__":
    main()
