"""The snapshot of the last finished run, from which `--changes` counts.

A run stores its own as its last act, so the changes of a run that fails or is killed come again.
"""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from kgbuild.errors import KgbuildError
from kgbuild.graph.changes import compare
from kgbuild.graph.graph import Graph
from kgbuild.graph.snapshot import write_snapshot
from kgbuild.io import storage
from kgbuild.models.folder import checksum
from kgbuild.pipeline.work import WorkFolder
from kgbuild.records.summary import Summary
from kgbuild.targets.tables.changes import ChangesFile

_FOLDER = "corpora/.snapshots"  # hidden, so that no listing of a corpus takes it for documents
_NAME = re.compile(rf"{_FOLDER}/(\d+)-([0-9a-f]{{64}})\.parquet")


class _Stored(NamedTuple):
    number: int  # counts the work folder's finished runs
    path: str
    checksum: str
    corpora: Sequence[str] | None  # None if it is damaged
    choices: Mapping[str, str]


class History:
    """`choices` has a digest of each setting that decides the facts, under its name for users."""

    def __init__(
        self, work: WorkFolder, corpora: Sequence[str], choices: Mapping[str, str], folder: Path
    ) -> None:
        self._work, self._corpora, self._choices = work, sorted(corpora), choices
        self._earlier, self._new = folder / "earlier.parquet", folder / "new.parquet"
        self._stored: list[_Stored] = []

    def take(self, graph: Graph, changes: str | None, max_evidence: int, summary: Summary) -> None:
        """Make this run's snapshot, and write its changes. Nothing is stored yet."""
        self._stored = sorted(filter(None, map(self._describe, self._work.shards(_FOLDER))))
        # Corpora that take turns in one work folder each go on from their own last run.
        last = max([*filter(self._is_replaced, self._stored)] or self._stored, default=None)
        found = bool(last and (changes or graph.is_partial()) and self._fetch(last))
        note = json.dumps({"corpora": self._corpora, "choices": self._choices})
        write_snapshot(graph, self._earlier if found else None, self._new, note)
        if not changes:
            return
        summary.changes = ChangesFile(changes).write(*compare(graph, max_evidence))
        if not (last and found):
            record = "a damaged record" if last else "no record"
            summary.warnings.append(
                f"The work folder has {record} of an earlier run, so every fact is listed as added."
            )
        elif others := self._differences(last):
            summary.warnings.append(
                f"Some changes may be no news, as the last run differed in: {', '.join(others)}."
            )

    def store(self) -> None:
        work, number = self._work, 1 + max((stored.number for stored in self._stored), default=0)
        path = f"{_FOLDER}/{number:08}-{checksum(self._new)}.parquet"
        held = set(work.corpora())
        advice = "Finished work is safe. Remove the cause and run the same command again."
        with storage.trying_to("write to the work folder", work.location, advice, KgbuildError):
            if work.is_local:
                storage.clear_partials(Path(work.url(_FOLDER)))
            with self._new.open("rb") as source, storage.atomic(work.url(path)) as stream:
                shutil.copyfileobj(source, stream)
        # The run is finished now, so nothing may fail it. The next one removes what stays.
        for stored in self._stored:
            if self._is_replaced(stored) or held.isdisjoint(stored.corpora or ()):
                with suppress(OSError), storage.storage_errors(work.location):
                    work.remove(stored.path)

    def _is_replaced(self, stored: _Stored) -> bool:
        return stored.corpora is None or not set(stored.corpora).isdisjoint(self._corpora)

    def _differences(self, last: _Stored) -> list[str]:
        others = [name for name, value in self._choices.items() if last.choices.get(name) != value]
        return others + ["corpora"] * (last.corpora != self._corpora)

    def _describe(self, path: str) -> _Stored | None:
        if not (name := _NAME.fullmatch(path)):
            return None
        fs, stored = storage.filesystem(self._work.url(path))
        try:
            with fs.open(stored, cache_type="none") as stream:
                note = json.loads(pq.read_metadata(stream).metadata[b"note"])
            return _Stored(int(name[1]), path, name[2], note["corpora"], note["choices"])
        except FileNotFoundError:  # a run on other corpora has just replaced it
            return None
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError):
            damaged = _Stored(int(name[1]), path, name[2], None, {})
            if self._fetch(damaged):  # it is whole, so the storage failed
                raise
            return damaged

    def _fetch(self, stored: _Stored) -> bool:
        """Whether it is whole."""
        fs, path = storage.filesystem(self._work.url(stored.path))
        with storage.storage_errors(self._work.url(stored.path)):
            fs.get_file(path, str(self._earlier))
        return checksum(self._earlier) == stored.checksum
