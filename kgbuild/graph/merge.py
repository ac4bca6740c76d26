"""Merges shards into one graph with SQL, spilling to disk where memory is short."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import duckdb
import pyarrow as pa

from kgbuild.graph import shards
from kgbuild.graph.correct import correct_entities, correct_findings
from kgbuild.graph.corrections import Corrections
from kgbuild.graph.merged import Graph
from kgbuild.graph.tables import load_table, script
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.ontology.matching import Rule, Rules

_MEGABYTES_A_THREAD = 250  # twice the least that DuckDB asks for
Shards: TypeAlias = Sequence[str] | pa.Table  # local Parquet files, or their rows


@dataclass(frozen=True)
class MergeOptions:
    rules: Rules
    threshold: float
    base: str = DEFAULT_BASE
    switched_off: Collection[str] = ()
    memory_mb: int = 1000
    corrections: Corrections | None = None


@contextmanager
def merge(
    texts: Shards,
    scores: Shards,
    sources: Mapping[str, str],
    options: MergeOptions,
    scratch: Path | None = None,
) -> Iterator[Graph]:
    """`sources` gives each corpus's short name, by the digest that its text shards hold."""
    config = {"memory_limit": f"{options.memory_mb}MB", "preserve_insertion_order": "false"}
    path = str(scratch / "merge.duckdb") if scratch else ":memory:"
    with duckdb.connect(path, config={**config}) as db:
        db.execute("SET enable_progress_bar = false")
        _limit_memory(db, options.memory_mb)
        db.execute("SET VARIABLE base = ?", [options.base])
        db.execute("SET VARIABLE threshold = ?::DOUBLE", [options.threshold])
        _view(db, "texts", texts, shards.TEXTS)
        _view(db, "scores", scores, shards.SCORES)
        _load_rules(db, options)
        load_table(db, "corpora", "corpus TEXT, source TEXT", list(sources.items()))
        entities, findings, facts = script("merge").split("-- Corrections apply here.")
        corrections = options.corrections or Corrections()
        db.execute(entities)
        identities = correct_entities(db, corrections, options.base)
        db.execute(findings)
        correct_findings(db, corrections, identities)
        db.execute(facts)
        db.execute(script("vote"))
        yield Graph(db, options.base)


def _limit_memory(db: duckdb.DuckDBPyConnection, megabytes: int) -> None:
    # Each thread holds buffers that cannot spill, so many cores would exhaust the limit. Yet a
    # grouping spills in parts that must each fit, and with few threads those are too large.
    threads = min(max(4, os.cpu_count() or 1), max(2, megabytes // _MEGABYTES_A_THREAD))
    db.execute(f"SET threads = {threads}")
    # This one would turn the windows of merge.sql back into aggregates.
    db.execute("SET disabled_optimizers = 'top_n_window_elimination'")


def _view(db: duckdb.DuckDBPyConnection, name: str, source: Shards, schema: pa.Schema) -> None:
    if len(source) and not isinstance(source, pa.Table):
        db.read_parquet(list(source), filename=True, hive_partitioning=False).create_view(name)
        return
    table = source if isinstance(source, pa.Table) else schema.empty_table()
    db.from_arrow(table).project("*, '' AS filename").create(name)


def _load_rules(db: duckdb.DuckDBPyConnection, options: MergeOptions) -> None:
    rules = options.rules
    columns = ", ".join(
        f"{name} {'BOOL' if kind is bool else 'TEXT'}"
        for name, kind in Rule.__annotations__.items()
    )
    load_table(db, "rules", columns, rules.rules)
    load_table(db, "matched", "relation TEXT", [[name] for name in rules.relations])
    load_table(db, "switched_off", "relation TEXT", [[name] for name in options.switched_off])
    load_table(db, "implied", "said TEXT, implied TEXT", rules.implied)
    load_table(db, "predicates", "iri TEXT, label TEXT", list(rules.predicates.items()))
    classes = [(name, *written) for name, written in rules.classes.items()]
    load_table(db, "classes", "type TEXT, label TEXT, iri_of_class TEXT", classes)
