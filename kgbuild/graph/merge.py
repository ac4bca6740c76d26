"""Merges shards into one graph with SQL, spilling to disk where memory is short."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import duckdb
import pyarrow as pa

from kgbuild.graph import shards
from kgbuild.graph.corrections.additions import ADDED
from kgbuild.graph.corrections.apply import Corrector
from kgbuild.graph.corrections.entities import ruled_on
from kgbuild.graph.corrections.table import Corrections
from kgbuild.graph.graph import Graph
from kgbuild.graph.identity.resolve import resolve
from kgbuild.graph.identity.words import load_spellings
from kgbuild.graph.rows import KEY, KEY_COLUMNS
from kgbuild.graph.spells import join_rows
from kgbuild.graph.sql import Database, limits, script
from kgbuild.graph.stream import Stream
from kgbuild.models.backends import usable_cores
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.ontology.matching import Rule, Rules
from kgbuild.records.period import Period

_MEGABYTES_A_THREAD = 250  # twice the least that DuckDB asks for
_LEAST_MEGABYTES = 1000
_FEW_BYTES = 500_000  # of scores, for which more threads only add to each statement's time
# The file is never opened again, so it needs no log. A row group is what one thread works on.
_FILE_OPTIONS = "(RECOVERY_MODE no_wal_writes, ROW_GROUP_SIZE 32768)"
Shards: TypeAlias = Sequence[str] | pa.Table  # local Parquet files, or their rows


@dataclass(frozen=True)
class MergeSettings:
    rules: Rules
    threshold: float
    base: str = DEFAULT_BASE
    switched_off: Collection[str] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)  # relations with their own
    memory_mb: int | None = None  # by default, from the machine
    corrections: Corrections | None = None
    period: Period = Period()


@contextmanager
def merge(
    texts: Shards,
    scores: Shards,
    sources: Mapping[str, str],
    settings: MergeSettings,
    scratch: Path | None = None,
) -> Iterator[Graph]:
    """`sources` gives each corpus's short name, by the digest that its text shards hold."""
    with duckdb.connect(config={"preserve_insertion_order": False}) as connection:
        db = _open(connection, scratch, settings.memory_mb)
        if _is_small(scores):
            db.execute("SET threads = 1")
        db.execute("SET enable_progress_bar = false")
        # This one would turn the windows of merge.sql back into aggregates.
        db.execute("SET disabled_optimizers = 'top_n_window_elimination'")
        db.execute("SET VARIABLE base = ?", [settings.base])
        db.execute("SET VARIABLE threshold = ?::DOUBLE", [settings.threshold])
        db.execute("SET VARIABLE added = ?", [ADDED])
        _view(connection, "texts", texts, shards.TEXTS)
        _view(connection, "scores", scores, shards.SCORES)
        _load_rules(db, settings)
        db.load("corpora", "corpus TEXT, source TEXT", sources.items())
        _load_other_dates(db, settings.period)
        entities, findings, facts = re.split("-- Corrections.* apply here.", script("merge"))
        db.execute(entities)
        corrections = settings.corrections or Corrections()
        load_spellings(db)
        db.load(
            "left_to_corrections", "term TEXT", [[t] for t in ruled_on(corrections, settings.base)]
        )
        db.run("identity/legal_forms")
        corrector = Corrector(db, corrections, settings.base, settings.rules.kinds)
        db.execute(findings)
        corrector.mark_wrong_findings()
        if db.count("documents") > 1:
            resolve(db, settings.rules)
        corrector.follow_resolution()
        db.run("places")
        db.run("conflicts")
        db.execute(facts)
        db.run("identity/same_as")
        db.run("vote")
        _add_qualifiers(db)
        yield Graph(db, settings.base, sources, corrector, settings.period)


def _load_other_dates(db: Database, period: Period) -> None:
    dates = db.execute("SELECT DISTINCT coalesce(date, '') FROM texts") if period else []
    others = ((date, reason) for (date,) in dates if (reason := period.why_not(date)))
    db.load("other_dates", "date TEXT, reason TEXT", others)


def _add_qualifiers(db: Database) -> None:
    said = f"SELECT {KEY}, qualifiers FROM evidence WHERE qualifiers IS NOT NULL ORDER BY ALL"
    parts = Stream(db, db.batches(said), 4, _joined).in_parts(list)
    db.load("spells", f"{KEY_COLUMNS}, qualifiers TEXT", chain.from_iterable(parts))
    db.execute(f"CREATE OR REPLACE TABLE facts AS FROM facts LEFT JOIN spells USING ({KEY})")


def _joined(rows: Sequence[Any]) -> tuple[Any, ...]:
    return next(join_rows(rows))


def _is_small(scores: Shards) -> bool:
    if isinstance(scores, pa.Table):
        return bool(scores.nbytes < _FEW_BYTES)
    return sum(Path(shard).stat().st_size for shard in scores) < _FEW_BYTES


def _open(
    connection: duckdb.DuckDBPyConnection, scratch: Path | None, megabytes: int | None
) -> Database:
    allowed, most = limits(connection)
    cores = min(allowed, usable_cores())
    wanted = min(cores * _MEGABYTES_A_THREAD, most // 2_000_000)
    megabytes = megabytes or max(_LEAST_MEGABYTES, wanted)
    # Each thread holds buffers that cannot spill, so many cores would exhaust the limit. Yet a
    # grouping spills in parts that must each fit, and with few threads those are too large.
    threads = min(max(4, cores), max(2, megabytes // _MEGABYTES_A_THREAD))
    connection.execute(f"SET memory_limit = '{megabytes}MB'; SET threads = {threads}")
    if scratch:
        folder = str(scratch).replace("'", "''")
        connection.execute(f"SET temp_directory = '{folder}/spilled'")
        connection.execute(f"ATTACH '{folder}/merge.duckdb' AS merge {_FILE_OPTIONS}; USE merge")
    return Database(connection, "merge" if scratch else "memory", min(cores, threads))


def _view(db: duckdb.DuckDBPyConnection, name: str, source: Shards, schema: pa.Schema) -> None:
    table = source if isinstance(source, pa.Table) else schema.empty_table()
    rows = db.from_arrow(table).project("*, '' AS filename")
    if isinstance(source, pa.Table) or not source:
        rows.create(name)
        return
    # By name and with a cast, so that a field that some or all shards lack is null there.
    files = db.read_parquet(
        list(source), filename=True, hive_partitioning=False, union_by_name=True
    )
    kinds = dict(zip(rows.columns, rows.types, strict=True))
    casts = (f'"{column}"::{kinds[column]} AS "{column}"' for column in files.columns)
    files.project(", ".join(casts)).create_view(name)


def _load_rules(db: Database, settings: MergeSettings) -> None:
    rules, kinds = settings.rules, {bool: "BOOL", str: "TEXT"}
    columns = ", ".join(f"{name} {kinds[kind]}" for name, kind in Rule.__annotations__.items())
    db.load("rules", columns, rules.rules)
    db.load("switched_off", "relation TEXT", [[name] for name in settings.switched_off])
    db.load("thresholds", "relation TEXT, least DOUBLE", settings.thresholds.items())
    db.load("exclusions", "relation TEXT, other TEXT, how TEXT", rules.exclusions)
    db.load("implied", "said TEXT, implied TEXT", rules.implied)
    db.load("predicates", "iri TEXT, label TEXT", rules.predicates.items())
    classes = [(name, *written) for name, written in rules.classes.items()]
    db.load("classes", "type TEXT, label TEXT, iri_of_class TEXT", classes)
