"""Removes from the work folder the texts of corpora that have moved or gone."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import filelock

from kgbuild.errors.redaction import redacted
from kgbuild.io import storage
from kgbuild.pipeline.ledger import Ledger
from kgbuild.pipeline.work import WorkFolder

# A disk that is not mounted looks like a corpus that was deleted, so its work is kept for a while.
_GRACE_SECONDS = 30 * 24 * 3600


def record_places(work: WorkFolder, ledgers: Sequence[Ledger]) -> None:
    for ledger in ledgers:
        place = {"location": redacted(storage.shown(ledger.corpus.url))}
        if _place(work, ledger.key) != place:
            _store(work, ledger.key, place)


def forget_departed(work: WorkFolder, ledgers: Sequence[Ledger]) -> None:
    """A corpus goes at once if this run holds half of its texts, and otherwise after the grace.

    Format 1 kept no place, so such a corpus goes only if this run holds all of its texts. The
    same holds in remote storage, where a corpus may be on another machine.
    """
    others = set(work.corpora()) - {ledger.key for ledger in ledgers}
    for key in sorted(others):
        with suppress(filelock.Timeout), work.locked([key], wait=False):
            place = _place(work, key)
            if place and not storage.is_gone(place["location"]):
                if place.pop("missing_since", None):
                    _store(work, key, place)
                continue
            since = place.get("missing_since", time.time())
            moved = _share_held(work, key, ledgers) >= (0.5 if place and work.is_local else 1)
            if moved or time.time() - since > _GRACE_SECONDS:
                work.remove(f"corpora/{key}")
            elif place:
                _store(work, key, place | {"missing_since": since})


def _share_held(work: WorkFolder, key: str, ledgers: Sequence[Ledger]) -> float:
    tables = (work.read(path, ["content"], False) for path in work.shards(f"corpora/{key}/texts"))
    own = {text for table in tables if table for text in table["content"].to_pylist() if text}
    lost = own.difference(*(ledger.contents for ledger in ledgers))
    return 1 - len(lost) / len(own) if own else 0


def _place(work: WorkFolder, key: str) -> dict[str, Any]:
    try:
        return dict(json.loads(storage.read_bytes(work.url(f"corpora/{key}/place.json"))))
    except (FileNotFoundError, ValueError):
        return {}


def _store(work: WorkFolder, key: str, place: dict[str, Any]) -> None:
    work.put(f"corpora/{key}/place.json", json.dumps(place).encode())
