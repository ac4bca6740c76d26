"""The user's cache of input graphs and shipped models: theirs alone, and kept for a week."""

import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kgbuild.io import storage
from kgbuild.knowledge.building import build_index

SHIPPED, _INDEXES = "shipped", "indexes"
_UNUSED_SECONDS = 7 * 24 * 3600


def private_folder(name: str) -> Path:
    folder = storage.cache_folder() / name
    folder.mkdir(0o700, parents=True, exist_ok=True)
    tidy()
    return folder


def cached_index(sources: Sequence[str], base: str) -> Path:
    """The input graph's index, for a run whose work folder is remote."""
    index = build_index(sources, private_folder(_INDEXES), base)
    index.touch()
    return index


def tidy() -> None:
    """Whatever uses an entry touches it, so its time tells when it was last needed."""
    for name in (SHIPPED, _INDEXES):
        folder = storage.cache_folder() / name
        # There may be no cache, a read-only one, or another run that tidies it too.
        with suppress(OSError):
            folder.chmod(0o700)
            for entry in folder.iterdir():
                if time.time() - entry.lstat().st_mtime > _UNUSED_SECONDS:
                    shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
