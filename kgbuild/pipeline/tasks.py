"""The units of work. Each reads its own input and writes its own shards, in any process."""

import gc
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, partial
from operator import attrgetter
from typing import Any

import pyarrow as pa

from kgbuild.corpus.listing import File
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.extract.detect import UNTYPED
from kgbuild.extract.stages import Setup, Stages
from kgbuild.graph import shards
from kgbuild.graph.score_rows import score_row, terms_digest
from kgbuild.io.digest import digest
from kgbuild.pipeline.guard import Guard, broken_worker
from kgbuild.pipeline.networks import Ask, AskingBackend
from kgbuild.pipeline.work import WorkFolder
from kgbuild.records.analysis import Analysis, Doubt, Entity, Mention
from kgbuild.records.documents import Document, Skipped

UNCLEAR = "unclear fields"
FIELDS_SEEN = "fields seen"  # no skip: a row that lets a later run warn without reading the file
SHARD_CHARS = 2_000_000
_PLAIN = Analysis("", "Ada Lovelace was born in London.")
_PLAIN_NAMES = ((0, 12), (25, 31))
_IDENTITY = attrgetter(*(f.name for f in fields(Entity) if f.name not in ("branches", "link")))
_SHARD_ROWS = 20_000
_BYTES_A_CHAR = 100  # reading is at least this much faster than scoring


@dataclass(frozen=True)
class Outcome:
    """A failure names a file's path when reading, and a text's digest when scoring."""

    corpus: str
    size: int
    failures: Sequence[Skipped] = ()
    extracted: int = 0


@dataclass(frozen=True)
class ReadTask:
    corpus: str
    files: Mapping[str, File]  # by version
    settings: ReadSettings
    context: bool  # whether the model reads titles, subjects and dates

    @property
    def size(self) -> int:
        return sum(file.size + 1 for file in self.files.values())

    def __call__(self, guard: Guard) -> Outcome:
        unclear, failed = guard.run(
            f"read-{next(iter(self.files))}",
            list(self.files),
            lambda version: self.files[version].size // _BYTES_A_CHAR,
            lambda versions: self._read(guard.work, versions),
        )
        failures = [Skipped(self.files[version].path, *why) for version, *why in failed]
        return Outcome(self.corpus, self.size, unclear + failures)

    def _read(self, work: WorkFolder, versions: Sequence[str]) -> list[Skipped]:
        folder = f"corpora/{self.corpus}/texts"
        rows, chars, unclear = [], 0, []
        for version in versions:
            try:
                for row in self._rows(version):
                    rows.append(row)
                    chars += row.get("length", 0)
                    if chars >= SHARD_CHARS or len(rows) >= _SHARD_ROWS:
                        work.write(folder, pa.Table.from_pylist(rows, shards.TEXTS))
                        rows, chars = [], 0
            except UsageError as error:
                unclear.append(Skipped(self.files[version].path, UNCLEAR, str(error)))
        if rows:
            work.write(folder, pa.Table.from_pylist(rows, shards.TEXTS))
        return unclear

    def _items(self, file: File) -> Iterator[Document | Skipped]:
        seen: set[str] = set()
        yield from read_file(file, self.settings, seen)
        if seen:
            yield Skipped(file.path, FIELDS_SEEN, json.dumps(sorted(seen)))

    def _rows(self, version: str) -> Iterator[dict[str, Any]]:
        file = self.files[version]
        items = self._items(file)
        item: Document | Skipped | None = next(items, Skipped(file.path, "empty"))
        sequence = 0
        while item:
            following = next(items, None)
            row = {"corpus": self.corpus, "file": file.path, "version": version}
            row |= {"sequence": sequence, "last": following is None}  # type: ignore[dict-item]
            if isinstance(item, Skipped):
                yield row | {
                    "document": item.document,
                    "reason": item.reason,
                    "detail": item.detail,
                }
            else:
                yield row | shards.text_row(item, self.context)
            item, sequence = following, sequence + 1


@dataclass(frozen=True)
class TrimTask:
    """Rewrite a shard with only the rows that are still wanted."""

    corpus: str
    shard: str
    keep: Sequence[int]
    size = 1

    def __call__(self, guard: Guard) -> Outcome:
        work = guard.work
        if self.keep and (table := work.read(self.shard)) is not None:
            work.write(self.shard.rpartition("/")[0], table.take(self.keep))
        work.remove(self.shard)
        return Outcome(self.corpus, self.size)


@dataclass(frozen=True)
class ScoreTask:
    corpus: str
    shard: str
    rows: Mapping[str, int]  # each text's digest, and its row in the text shard
    size: int
    folder: str
    scorer: str  # the fingerprint, less the input graph
    # Score shards that hold some of these texts: under this fingerprint, to copy whole, or under
    # another, to take mentions from, or to copy whole if linking gives what it gave then.
    copies: Sequence[str] = ()
    earlier: Sequence[str] = ()


Task = ReadTask | TrimTask | ScoreTask


class Worker:
    """Loads each network once, when a text first needs it, unless it has a scorer to `ask`."""

    def __init__(self, setup: Setup, guard: Guard, ask: Ask | None = None) -> None:
        self._setup, self._guard, self._ask = setup, guard, ask
        self._read = lru_cache(maxsize=2)(guard.work.read)

    @cached_property
    def _stages(self) -> Stages:
        return Stages(self._setup, partial(AskingBackend, self._ask) if self._ask else None)

    def __call__(self, task: ScoreTask) -> Outcome:
        with _uncollected():
            copied = {row["content"]: row for row in self._rows_in(task.copies, task)}
            prepared, failures = self._prepare(task, copied)
            rows, failed = self._finish(task, prepared) if prepared else ([], [])
            if rows or copied:
                parts = rows, list(copied.values())
                tables = (pa.Table.from_pylist(some, shards.SCORES) for some in parts)
                self._guard.work.write(task.folder, pa.concat_tables(tables))
        return Outcome(task.corpus, task.size, failures + failed, len(rows))

    def _prepare(
        self, task: ScoreTask, copied: dict[str, Any]
    ) -> tuple[list[Analysis], list[Skipped]]:
        """The texts to score. One whose earlier row still holds is added to `copied` instead."""
        table = self._read(task.shard)
        if table is None or len(copied) == len(task.rows):
            return [], []
        earlier, by_linked = {}, {}
        for row in self._rows_in(task.earlier, task):
            earlier[row["content"]] = by_linked[row.get("linked")] = row
        stages = self._stages
        _ = stages.linker  # loads outside the guard: no document is to blame if this fails
        wanted, detected = [], set()
        for content, place in task.rows.items():
            if content not in copied:
                analysis = self._unanalysed(table.slice(place, 1).to_pylist()[0])
                if content in earlier:
                    analysis = replace(analysis, terms=stages.terms(analysis.text))
                    if earlier[content].get("terms") == terms_digest(analysis):
                        analysis = _as_detected(analysis, earlier[content])
                        detected.add(content)
                wanted.append(analysis)
        if len(detected) < len(wanted):
            _ = stages.detector
        prepared, failed = self._guard.run(
            f"detect-{task.corpus}-{next(iter(task.rows))}",
            wanted,
            lambda document: len(document.text),
            lambda documents: stages.prepare_all(documents, detected),
            lambda: _PLAIN,
        )
        failures = [Skipped(document.id, *why) for document, *why in failed]
        for analysis in prepared if earlier else ():
            if same := by_linked.get(_linked(analysis, task)):
                copied[analysis.id] = same
        return [analysis for analysis in prepared if analysis.id not in copied], failures

    def _unanalysed(self, row: Mapping[str, Any]) -> Analysis:
        about = {name: row[name] for name in ("title", "date", "subject")}
        ids = tuple(map(tuple, row.get("ids") or ()))
        document = Document(row["document"], row["text"], ids=ids, **about)
        # An unreadable file's rows may have been keyed for another model.
        analysis = shards.unanalysed(document, self._setup.model.reads_context)
        return analysis if analysis.id == row["content"] else Analysis(row["content"], row["text"])

    def _finish(
        self, task: ScoreTask, prepared: Sequence[Analysis]
    ) -> tuple[list[dict[str, Any]], list[Skipped]]:
        self._score([])  # loads the network, which no document's time limit should cover
        name = f"score-{task.corpus}-{next(iter(task.rows))}"
        rows, failed = self._guard.run(
            name, prepared, lambda document: len(document.text), self._score, self._plain
        )
        linked = {analysis.id: _linked(analysis, task) for analysis in prepared}
        rows = [row | {"linked": linked[row["content"]]} for row in rows]
        return rows, [Skipped(document.id, *why) for document, *why in failed]

    def _score(self, documents: Sequence[Analysis]) -> list[dict[str, Any]]:
        """Passages are bounded and alike, so none of them can be why the network fails."""
        try:
            scored = self._stages.score(documents)
        except KgbuildError:
            raise
        except Exception as error:
            raise broken_worker(f"{type(error).__name__}: {error}") from error
        return [score_row(self._stages.group(analysis), self._setup) for analysis in scored]

    def _plain(self) -> Analysis:
        names = [Mention(*span, min(self._setup.model.kinds)) for span in _PLAIN_NAMES]
        return self._stages.prepare_all([replace(_PLAIN, detected=names)], {_PLAIN.id})[0]

    def _rows_in(self, paths: Sequence[str], task: ScoreTask) -> Iterator[dict[str, Any]]:
        return (
            table.slice(row, 1).to_pylist()[0]
            for table in filter(None, map(self._guard.work.read, paths))
            for row, content in enumerate(table["content"].to_pylist())
            if content in task.rows
        )


@contextmanager
def _uncollected() -> Iterator[None]:
    """A task makes many small objects and few cycles, so looking for those can wait for its end."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _as_detected(analysis: Analysis, row: Mapping[str, Any]) -> Analysis:
    """`row` is for this text with these terms, by the same detector, so its mentions still hold."""
    return replace(
        analysis,
        detected=[Mention(**mention) for mention in row["mentions"]],
        doubts=[Doubt(**doubt) for doubt in row.get("doubts") or ()],
        passed_over=frozenset((s["start"], s["end"]) for s in row.get("passed_over") or ()),
        counts=Counter({c["reason"]: c["count"] for c in row["counts"] if c["reason"] == UNTYPED}),
    )


def _linked(analysis: Analysis, task: ScoreTask) -> str:
    """Equal for two input graphs only if the text gets the same row of scores with both.

    An entity's branches count only as far as the passages hold them.
    """
    entities = [(*_IDENTITY(e), e.link and e.link[:2]) for e in analysis.entities]
    passages = sorted(analysis.passed_over), [passage.branches for passage in analysis.passages]
    counts, known = sorted((+analysis.counts).items()), sorted(analysis.known)
    tagged = analysis.cues, analysis.doubts, analysis.sentences, analysis.terms
    given = entities, tagged, passages, counts, known
    return digest(task.scorer, analysis.id, json.dumps(given, check_circular=False))
