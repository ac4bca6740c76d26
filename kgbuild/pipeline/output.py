"""Merges the work folder's shards, and writes the graph to each target."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

import duckdb
import pyarrow.parquet as pq

from kgbuild.errors import KgbuildError
from kgbuild.errors.redaction import redacted
from kgbuild.extract.stages import FOREIGN
from kgbuild.graph.graph import Graph, MergedDocument
from kgbuild.graph.known_facts import count_linked, mark_known
from kgbuild.graph.merge import merge
from kgbuild.io import storage
from kgbuild.io.outputs import TEXTS_MARK
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.pipeline.history import History
from kgbuild.pipeline.ledger import Ledger
from kgbuild.pipeline.plan import Plan
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.work import WorkFolder
from kgbuild.records.facts import USER
from kgbuild.records.summary import Summary
from kgbuild.targets.locations import Target
from kgbuild.targets.settings import WriteSettings
from kgbuild.targets.tables.entities import EntityTable

_NAMED = 5  # documents named in one warning


@contextmanager
def _plain_failures() -> Iterator[None]:
    """DuckDB reports a full disk under many exceptions: in a commit, a checkpoint or a spill."""
    try:
        yield
    except (duckdb.Error, OSError) as error:
        cause = str(error).splitlines()[0]
        if re.search("No space left|quota exceeded|not enough space|File too large", str(error)):
            cause, fix = "the disk is full", "Free some space, or put --work on another disk,"
        elif isinstance(error, duckdb.OutOfMemoryException):
            fix = "Raise merge_memory_mb, or free disk space for what does not fit in it,"
        elif isinstance(error, OSError | duckdb.OperationalError | duckdb.FatalException):
            fix = "Remove the cause"
        else:
            raise
        raise KgbuildError(
            f"Merging failed: {cause}.\nThe extraction is safe, and so is each earlier target. "
            f"{fix} and run the same command again."
        ) from error


@_plain_failures()
def write_graph(
    work: WorkFolder,
    scratch: str,
    ledgers: Sequence[Ledger],
    plan: Plan,
    settings: RunSettings,
    targets: Sequence[Target],
    history: History,
    summary: Summary,
) -> None:
    sources = {ledger.key: ledger.corpus.name for ledger in ledgers}
    with work.local_folder(scratch) as folder:
        texts, scores = _local_shards(work, ledgers, folder)
        with merge(texts, scores, sources, plan.merging, folder) as graph:
            if plan.setup.index:
                index = KnowledgeIndex(plan.setup.index)
                summary.warnings += index.notes()
                summary.linked = count_linked(graph)
                summary.unlinked = graph.totals().entities - summary.linked
                summary.known = mark_known(graph, index, settings.only_new, settings.add_known)
            _count(graph, plan, summary)
            keys = {name: key for key, name in sources.items()}
            writing = WriteSettings(
                settings.max_evidence,
                settings.statements,
                settings.prune,
                locations={
                    ledger.key: redacted(ledger.corpus.identity)
                    for ledger in ledgers
                    if not ledger.corpus.named
                },
                unread={
                    (keys[s.source], s.document) for s in summary.skipped if s.reason != "empty"
                },
                summary={k: summary.to_json()[k] for k in ("documents", "words", "skipped")},
            )
            for target in targets:
                target.write(graph, writing)
                summary.targets.append(storage.shown(target.location))
            if settings.entity_table:
                EntityTable(settings.entity_table).write(graph)
            if settings.texts:
                _write_texts(work, ledgers, graph, settings.texts)
            history.take(graph, settings.changes, settings.max_evidence, summary)


def _local_shards(
    work: WorkFolder, ledgers: Sequence[Ledger], folder: Path
) -> tuple[list[str], list[str]]:
    """DuckDB reads local files, so remote shards are fetched, less the documents' text."""
    texts = {path: table for ledger in ledgers for path, table in ledger.texts.items()}
    scores = [path for ledger in ledgers for path in ledger.scores]
    if work.is_local:
        return list(map(work.url, texts)), list(map(work.url, scores))
    local = {
        path: str(folder / f"{number}.parquet") for number, path in enumerate([*texts, *scores])
    }
    for path, table in texts.items():
        pq.write_table(table, local[path])
    fs, root = storage.filesystem(work.location)
    if scores:
        fs.get([f"{root}/{path}" for path in scores], [local[path] for path in scores])
    return [local[path] for path in texts], [local[path] for path in scores]


def _count(graph: Graph, plan: Plan, summary: Summary) -> None:
    summary.facts, summary.entities, summary.documents = graph.totals()
    summary.conflicts = graph.count_conflicts()
    summary.words, repeated, passed_over = graph.reading()
    left_out = graph.left_out() | passed_over
    if foreign := left_out.pop(FOREIGN, 0):
        some = _names(d for d in graph.documents() for e in d.left_out if e["reason"] == FOREIGN)
        summary.warnings.append(f"{foreign:,} {FOREIGN}, so their facts are doubtful: {some}.")
    if repeated:
        some = _names(document for document in graph.documents() if document.copy > 1)
        summary.warnings.append(
            f"{repeated:,} records have the id of an earlier record and another text. They are "
            f"kept, with a number after the id: {some}."
        )
    dropped = {f"facts: {why}": count for why, count in graph.dropped().items()}
    summary.dropped = dict(sorted(left_out.items())) | dropped
    summary.warnings += graph.corrector.warnings()
    if summary.facts:
        return
    if not summary.documents:
        why = "no document lies within the period"
    elif dropped or summary.known:
        why = "every fact that was found is known or left out"
    elif any(document.mentions > 1 for document in graph.documents()):
        why = f"no fact reached a confidence of {plan.merging.threshold} (see --min-confidence)"
    else:
        why = "no document names two entities"
    summary.warnings.append(f"The graph is empty: {why}.")


def _names(documents: Iterable[MergedDocument]) -> str:
    names = [f"{document.source}/{document.id}" for document in islice(documents, _NAMED + 1)]
    return ", ".join(names[:_NAMED]) + " and others" * (len(names) > _NAMED)


def _write_texts(work: WorkFolder, ledgers: Sequence[Ledger], graph: Graph, location: str) -> None:
    """Each document's text as it was read, which is what the evidence's offsets count in."""
    renamed = (document for document in graph.documents() if document.copy > 1)
    ids = {(d.corpus, d.content, d.id.rpartition("#")[0]): d.id for d in renamed}
    with storage.atomic(location) as stream:
        for ledger in ledgers:
            for shard in ledger.texts:
                table = work.read(shard, ["document", "content", "text", "date"])
                if table is None:
                    raise KgbuildError(
                        f"{location}: a shard was damaged.\nRun the same command again."
                    )
                for row in table.to_pylist():
                    if not row["content"] or graph.period.why_not(row["date"]):
                        continue
                    name = ids.get((ledger.key, row["content"], row["document"]), row["document"])
                    line = {"source": ledger.corpus.name, "document": name, "text": row["text"]}
                    _write_line(stream, line)
        if (added := graph.corrector.additions).text:
            _write_line(stream, {"source": USER, "document": added.document, "text": added.text})


def _write_line(stream: IO[bytes], line: dict[str, str]) -> None:
    opening = b"{" if stream.tell() else TEXTS_MARK
    stream.write(opening + json.dumps(line)[1:].encode() + b"\n")
