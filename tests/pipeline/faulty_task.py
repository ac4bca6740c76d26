"""A task for worker processes, whose words fail in each way that a document can."""

import os
import time


class Words(list):
    def __call__(self, guard):
        done, failed = guard.run("-".join(self), self, len, self.work)
        return done, {word: reason for word, reason, _ in failed}

    def work(self, words):
        print("A library's chatter", flush=True)
        if "CRASH" in words:
            os._exit(1)
        if "HANG" in words:
            time.sleep(600)
        if "RAISE" in words:
            raise ValueError("bad document")
        return list(words)
