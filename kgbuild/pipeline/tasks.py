"""The units of work. Each reads its own input and writes its own shards, in any process."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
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
from kgbuild.pipeline.networks import Ask, AskingStages
from kgbuild.pipeline.work import WorkFolder
from kgbuild.records.analysis import Analysis, Mention
from kgbuild.records.documents import Document, Skipped

UNCLEAR = "unclear fields"
FIELDS_SEEN = "fields seen"  # no skip: a row that lets a later run warn without reading the file
SHARD_CHARS = 2_000_000
_PLAIN = Analysis("", "Ada Lovelace was born in London.")
_PLAIN_NAMES = ((0, 12), (25, 31))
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


@dataclass(frozen=True)
class Batch:
    """What the detecting stage hands to the scoring stage."""

    task: ScoreTask
    prepared: Sequence[Analysis] = ()
    copied: Sequence[dict[str, Any]] = ()
    failures: Sequence[Skipped] = field(default=())


class Worker:
    """Loads each network once, when a text first needs it, unless it has a scorer to `ask`."""

    def __init__(self, setup: Setup, guard: Guard, ask: Ask | None = None) -> None:
        self._setup, self._guard, self._ask = setup, guard, ask
        self._read = lru_cache(maxsize=2)(guard.work.read)

    @cached_property
    def _stages(self) -> Stages:
        return AskingStages(self._setup, self._ask) if self._ask else Stages(self._setup)

    def __call__(self, task: ScoreTask) -> Outcome:
        return self.finish(self.prepare(task))

    def prepare(self, task: ScoreTask) -> Batch:
        copied = {row["content"]: row for row in self._rows_in(task.copies, task)}
        table = self._read(task.shard)
        if table is None or len(copied) == len(task.rows):
            return Batch(task, copied=list(copied.values()))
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
        touched = [analysis for analysis in prepared if analysis.id not in copied]
        return Batch(task, touched, list(copied.values()), failures)

    def _unanalysed(self, row: Mapping[str, Any]) -> Analysis:
        about = {name: row[name] for name in ("title", "date", "subject")}
        ids = tuple(map(tuple, row.get("ids") or ()))
        document = Document(row["document"], row["text"], ids=ids, **about)
        # An unreadable file's rows may have been keyed for another model.
        analysis = shards.unanalysed(document, self._setup.model.reads_context)
        return analysis if analysis.id == row["content"] else Analysis(row["content"], row["text"])

    def finish(self, batch: Batch) -> Outcome:
        task, failures = batch.task, list(batch.failures)
        rows: list[dict[str, Any]] = []
        if batch.prepared:
            self._score([])  # loads the network, which no document's time limit should cover
            name = f"score-{task.corpus}-{next(iter(task.rows))}"
            rows, failed = self._guard.run(
                name, batch.prepared, lambda d: len(d.text), self._score, self._plain
            )
            failures += [Skipped(document.id, *why) for document, *why in failed]
            linked = {analysis.id: _linked(analysis, task) for analysis in batch.prepared}
            rows = [row | {"linked": linked[row["content"]]} for row in rows]
        if rows or batch.copied:
            tables = (pa.Table.from_pylist(some, shards.SCORES) for some in (rows, batch.copied))
            self._guard.work.write(task.folder, pa.concat_tables(tables))
        return Outcome(task.corpus, task.size, failures, len(rows))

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


def _as_detected(analysis: Analysis, row: Mapping[str, Any]) -> Analysis:
    """`row` is for this text with these terms, by the same detector, so its mentions still hold."""
    return replace(
        analysis,
        detected=[Mention(**mention) for mention in row["mentions"]],
        passed_over=frozenset((s["start"], s["end"]) for s in row.get("passed_over") or ()),
        counts=Counter({c["reason"]: c["count"] for c in row["counts"] if c["reason"] == UNTYPED}),
    )


def _linked(analysis: Analysis, task: ScoreTask) -> str:
    """Equal for two input graphs only if the text gets the same row of scores with both.

    An entity's branches count only as far as the passages hold them.
    """
    entities = [
        replace(entity, branches=(), link=entity.link and entity.link._replace(branches=()))
        for entity in analysis.entities
    ]
    counts = sorted((+analysis.counts).items())
    given = (
        entities,
        analysis.cues,
        analysis.sentences,
        [*analysis.terms],
        analysis.passages,
        counts,
    )
    return digest(task.scorer, analysis.id, repr(given), *map(repr, sorted(analysis.known)))
