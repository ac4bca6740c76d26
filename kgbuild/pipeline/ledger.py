"""Compares a corpus with what the work folder holds of it, and plans only what is missing."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from kgbuild.corpus.listing import Corpus, File, list_files
from kgbuild.corpus.reading import READER_VERSION
from kgbuild.corpus.settings import ReadSettings
from kgbuild.graph import shards
from kgbuild.io.digest import digest
from kgbuild.io.outputs import OUR_OUTPUT
from kgbuild.pipeline.tasks import FIELDS_SEEN, SHARD_CHARS, UNCLEAR, ReadTask, ScoreTask, TrimTask
from kgbuild.pipeline.work import WorkFolder
from kgbuild.records.documents import Skipped
from kgbuild.records.period import Period

Item = TypeVar("Item")

LISTED = [name for name in shards.TEXTS.names if name != "text"]
_PLACE = ("version", "sequence", "last", "file")
_FILES_A_TASK = 500
_READERS = 16  # remote storage answers slowly, but many requests at once


class _Piece(NamedTuple):
    """A run of one file's rows within a text shard."""

    shard: str
    rows: range
    last: bool


class Ledger:
    """Holds a row for each file and document of one corpus, and none of their text."""

    def __init__(
        self,
        work: WorkFolder,
        corpus: Corpus,
        settings: ReadSettings,
        excluded: Collection[str],
        context: bool,
    ) -> None:
        self.corpus, self.key = corpus, digest(corpus.identity)
        self._work, self._settings, self._context = work, settings, context
        self._root = f"corpora/{self.key}"
        self._files: dict[str, File] = {}
        self._unread: set[str] = set()
        self._settled: object = None  # the shards and failures that last left nothing to trim
        self.failed_files: dict[str, Skipped] = {}  # by path
        self.failed_texts: dict[str, Skipped] = {}  # by digest
        self.kept_earlier: dict[str, str] = {}  # the version that stands in for each unread path
        self.texts: dict[str, pa.Table] = {}  # by shard
        self.scores: dict[str, pa.Table] = {}
        reading = f"{READER_VERSION} {context} {settings.model_dump_json()}"
        for item in list_files(corpus, excluded):
            if isinstance(item, Skipped):
                self.failed_files[item.document] = item
            else:
                self._files[digest(item.url, item.path, item.stamp, reading)] = item

    @property
    def is_empty(self) -> bool:
        return not self._files and not self.failed_files

    @property
    def contents(self) -> set[str]:
        return _contents(self.texts.values())

    def contents_in(self, period: Period) -> set[str]:
        if not period:
            return self.contents
        return {
            content
            for table in self.texts.values()
            for content, date in zip(
                table["content"].to_pylist(), table["date"].to_pylist(), strict=True
            )
            if not period.why_not(date)
        }

    @property
    def has_dates(self) -> bool:
        return any(table["date"].null_count < len(table) for table in self.texts.values())

    @property
    def has_documents(self) -> bool:
        """Whether this run could read and score any."""
        return any(
            content and content not in self.failed_texts and version in self._files
            for table in self.texts.values()
            for content, version in zip(
                table["content"].to_pylist(), table["version"].to_pylist(), strict=True
            )
        )

    def trim_texts(self) -> list[TrimTask]:
        """Look at the text shards, and plan to drop the rows of changed and half-read files.

        A file's earlier rows stay until it has been read again, which may fail.
        """
        self.texts = self._survey(f"{self._root}/texts", self.texts, LISTED, whole=False)
        state = self.texts.keys(), self.failed_files.copy()
        if state == self._settled:
            return []
        pieces: dict[tuple[str, int], _Piece] = {}
        paths: dict[str, str] = {}
        for shard, table in self.texts.items():
            versions, sequences, lasts, files = (table[name].to_pylist() for name in _PLACE)
            row = 0
            for version, same in groupby(versions):
                rows = range(row, row := row + len(list(same)))
                piece = _Piece(shard, rows, lasts[row - 1])
                pieces.setdefault((version, sequences[rows[0]]), piece)
                paths[version] = files[rows[0]]
        chains = {version: chain for version in paths if (chain := _chain(pieces, version))}
        self._unread = self._files.keys() - chains.keys()
        awaited = {self._files[version].path for version in self._unread} | {*self.failed_files}
        awaited -= {path for path, skip in self.failed_files.items() if skip.reason == UNCLEAR}
        self.kept_earlier = {
            paths[version]: version
            for version in sorted(chains.keys() - self._files.keys())
            if any(path in awaited for path in _with_folders(paths[version]))
        }
        keep: dict[str, list[int]] = defaultdict(list)
        for version in chains.keys() & {*self._files, *self.kept_earlier.values()}:
            for piece in chains[version]:
                keep[piece.shard] += piece.rows
        trims = self._trims(self.texts, keep)
        self._settled = None if trims else state
        return trims

    def read_tasks(self) -> list[ReadTask]:
        files = [
            (version, file)
            for version, file in self._files.items()
            if version in self._unread and file.path not in self.failed_files
        ]
        least = SHARD_CHARS // _FILES_A_TASK
        batches = _batches(files, lambda item: max(item[1].size, least), SHARD_CHARS)
        return [ReadTask(self.key, dict(batch), self._settings, self._context) for batch in batches]

    def pending(self, fingerprint: str, period: Period) -> dict[str, tuple[str, int, int]]:
        """Look at the score shards. Gives each unscored text's shard, row and length."""
        self.scores = self._survey(f"{self._root}/scores/{fingerprint}", self.scores, ["content"])
        due = self.contents_in(period) - _contents(self.scores.values()) - self.failed_texts.keys()
        pending: dict[str, tuple[str, int, int]] = {}
        for shard, table in self.texts.items() if due else ():
            columns = table["content"].to_pylist(), table["length"].to_pylist()
            for row, (content, length) in enumerate(zip(*columns, strict=True)):
                if content and content in due:
                    pending.setdefault(content, (shard, row, length))
        return pending

    def score_tasks(
        self,
        pending: Mapping[str, tuple[str, int, int]],
        fingerprint: str,
        detector: str,
        scorer: str,
        chars: int,
    ) -> Iterator[ScoreTask]:
        copies, earlier = self._reusable(pending, fingerprint, detector) if pending else ({}, {})
        for shard, contents in groupby(pending, lambda content: pending[content][0]):
            for batch in _batches(contents, lambda content: pending[content][2], chars):
                yield ScoreTask(
                    self.key,
                    shard,
                    {content: pending[content][1] for content in batch},
                    sum(pending[content][2] for content in batch),
                    f"{self._root}/scores/{fingerprint}",
                    scorer,
                    sorted({copies[content] for content in batch if content in copies}),
                    sorted({path for content in batch for path in earlier.get(content, ())}),
                )

    def trim_scores(self) -> list[TrimTask]:
        """Plan to drop the scores of texts that are gone, and of other models and settings.

        A text that this run's period left unscored keeps all that it has.
        """
        if self.failed_files or self.failed_texts:
            return []  # what is missing now may be back in the next run
        wanted = self.contents
        keep: dict[str, list[int]] = defaultdict(list)
        for shard, table in self.scores.items():
            for row, content in enumerate(table["content"].to_pylist()):
                if content in wanted:
                    wanted.remove(content)
                    keep[shard].append(row)
        others = sorted(set(self._work.shards(f"{self._root}/scores")) - self.scores.keys())
        if not any(wanted):
            return self._trims(self.scores, keep) + [TrimTask(self.key, s, ()) for s in others]
        tables = dict(self._read(others, ["content"], whole=False))
        for shard, table in tables.items():
            keep[shard] = [
                n for n, text in enumerate(table["content"].to_pylist()) if text in wanted
            ]
        return self._trims(self.scores | tables, keep)

    def skips(self) -> list[Skipped]:
        skips = list(self.failed_files.values())
        for table in self.texts.values():
            if self.failed_texts or table["reason"].null_count < len(table):
                for row in table.select(["document", "content", "reason", "detail"]).to_pylist():
                    if failure := self.failed_texts.get(row["content"]):
                        skips.append(Skipped(row["document"], failure.reason, failure.detail))
                    elif row["reason"] not in (None, OUR_OUTPUT, FIELDS_SEEN):
                        skips.append(Skipped(row["document"], row["reason"], row["detail"]))
        return sorted(skips, key=lambda skip: (skip.document, skip.reason, skip.detail))

    def fields_seen(self) -> set[str]:
        notes = (table.filter(pc.field("reason") == FIELDS_SEEN) for table in self.texts.values())
        return {
            name for rows in notes for row in rows["detail"] for name in json.loads(row.as_py())
        }

    def _reusable(
        self, pending: Collection[str], fingerprint: str, detector: str
    ) -> tuple[dict[str, str], dict[str, list[str]]]:
        """Where any corpus has these texts' whole rows, and where it has just their mentions."""
        copies: dict[str, str] = {}
        earlier: dict[str, list[str]] = {}
        paths = [
            p for p in self._work.shards("corpora") if "/scores/" in p and p not in self.scores
        ]
        for path, table in self._read(paths, ["content", "detector"], whole=False):
            for row in table.to_pylist():
                if row["content"] in pending and f"/{fingerprint}/" in path:
                    copies[row["content"]] = path
                elif row["content"] in pending and row["detector"] == detector:
                    earlier.setdefault(row["content"], []).append(path)
        return copies, earlier

    def _survey(
        self, folder: str, seen: Mapping[str, pa.Table], columns: list[str], whole: bool = True
    ) -> dict[str, pa.Table]:
        paths = self._work.shards(folder)
        tables = {**seen, **dict(self._read([p for p in paths if p not in seen], columns, whole))}
        return {path: tables[path] for path in paths if path in tables}

    def _read(
        self, paths: Sequence[str], columns: list[str], whole: bool
    ) -> Iterator[tuple[str, pa.Table]]:
        with ThreadPoolExecutor(1 if self._work.is_local else _READERS) as pool:
            tables = pool.map(lambda path: self._work.read(path, columns, whole), paths)
            yield from ((p, t) for p, t in zip(paths, tables, strict=True) if t is not None)

    def _trims(self, tables: Mapping[str, pa.Table], keep: dict[str, list[int]]) -> list[TrimTask]:
        return [
            TrimTask(self.key, shard, sorted(keep[shard]))
            for shard, table in tables.items()
            if len(keep[shard]) < len(table)
        ]


def _chain(pieces: Mapping[tuple[str, int], _Piece], version: str) -> list[_Piece]:
    """The pieces that hold a file from its first row to its last; none if one is missing."""
    chain, sequence = [], 0
    while piece := pieces.get((version, sequence)):
        chain.append(piece)
        if piece.last:
            return chain
        sequence += len(piece.rows)
    return []


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _contents(tables: Iterable[pa.Table]) -> set[str]:
    return {content for table in tables for content in table["content"].to_pylist()}


def _batches(items: Iterable[Item], size: Callable[[Item], int], most: int) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    for item in items:
        if batch and total + size(item) > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch
