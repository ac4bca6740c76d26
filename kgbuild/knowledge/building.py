"""Streams sources into one SQLite file. SQLite sorts on disk, so memory stays flat."""

import hashlib
import json
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path

from kgbuild.english.aliases import bare
from kgbuild.english.names import tidy
from kgbuild.english.registers import codes_in, register_of
from kgbuild.english.spelling import keys_of, variant_key
from kgbuild.errors import KgbuildError, Unreadable
from kgbuild.knowledge.sources import Snapshot, check_sources, snapshot
from kgbuild.knowledge.triples import (
    CELL_RANK,
    FIRST_ALIAS_RANK,
    NAME_RANKS,
    NOT_ENTITIES,
    NOTE,
    OA,
    REGISTER,
    TYPE,
    WRITTEN,
    Triple,
    id_of,
)
from kgbuild.knowledge.variants import join_variants
from kgbuild.ontology.terms import OWL, RDF

FORMAT = 2
_NAMED_AS = 1  # scores are kept under an index's name, so a new format keeps the name

_BATCH = 50_000
_FOREIGN = 10  # added to a name's rank: a node keeps its best group of names
_STAGING = """
PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF; PRAGMA main.cache_size = -200000;
PRAGMA raw.journal_mode = OFF; PRAGMA raw.synchronous = OFF; PRAGMA temp_store = FILE;
CREATE TABLE raw.nodes (id, iri);
CREATE TABLE raw.edges (subject, predicate, object);
CREATE TABLE raw.literals (subject, predicate, value, datatype);
CREATE TABLE raw.names (node, rank, spelling);
CREATE TABLE raw.hidden (id INTEGER PRIMARY KEY);
CREATE TABLE raw.written (key, node, source, spelling);
CREATE TABLE raw.moved (old INTEGER PRIMARY KEY, new);
CREATE TABLE raw.codes (node, register, value);
CREATE TABLE equivalent (a, b);
CREATE TABLE note (text);
"""
_SORTING = """
CREATE TABLE edge (subject, predicate, object, PRIMARY KEY (subject, predicate, object))
    WITHOUT ROWID;
INSERT OR IGNORE INTO edge SELECT * FROM edges WHERE subject NOT IN hidden ORDER BY 1, 2, 3;

CREATE TABLE literal (subject, predicate, value, datatype,
    PRIMARY KEY (subject, predicate, value, datatype)) WITHOUT ROWID;
INSERT OR IGNORE INTO literal SELECT * FROM literals WHERE subject NOT IN hidden
    ORDER BY 1, 2, 3, 4;

CREATE TABLE node (id INTEGER PRIMARY KEY, iri);
INSERT OR IGNORE INTO node SELECT * FROM nodes ORDER BY 1;
"""
_SUMMING = f"""
CREATE TABLE incoming (object, predicate, count, PRIMARY KEY (object, predicate)) WITHOUT ROWID;
INSERT INTO incoming SELECT object, predicate, count(*) FROM edge GROUP BY 1, 2;

CREATE TABLE predicate (id INTEGER PRIMARY KEY);
INSERT OR IGNORE INTO predicate
    SELECT predicate FROM incoming UNION ALL SELECT predicate FROM literal;

CREATE TABLE spelling (node, rank, spelling, PRIMARY KEY (node, rank, spelling)) WITHOUT ROWID;
INSERT OR IGNORE INTO spelling SELECT node, rank % 10, spelling
    FROM (SELECT *, min(rank) OVER (PARTITION BY node) AS best FROM names)
    WHERE rank / 10 = best / 10 OR (rank = {CELL_RANK} AND best % 10 >= {FIRST_ALIAS_RANK});

INSERT OR IGNORE INTO hidden SELECT id FROM predicate
    UNION SELECT object FROM incoming WHERE predicate = {id_of(TYPE)};
CREATE TABLE code (node, register, value, PRIMARY KEY (node, register, value)) WITHOUT ROWID;
INSERT OR IGNORE INTO code SELECT * FROM codes
    WHERE node NOT IN hidden AND node IN (SELECT node FROM spelling) ORDER BY 1, 2, 3;
CREATE INDEX bearing ON code (register, value);

CREATE TABLE raw.keys (key, node, spelling, is_label, is_bare);
CREATE TABLE bare (key, node, spelling, is_label, PRIMARY KEY (key, node, spelling)) WITHOUT ROWID;
CREATE TABLE name (key, node, spelling, is_label, PRIMARY KEY (key, node, spelling)) WITHOUT ROWID;
CREATE TABLE summary (names, lower_case_labels, labels, base);
PRAGMA user_version = {FORMAT};
"""
_NAMING = """
INSERT OR IGNORE INTO name SELECT key, node, spelling, is_label FROM keys WHERE NOT is_bare
    ORDER BY 1, 2, 3, 4 DESC;
INSERT OR IGNORE INTO bare SELECT key, node, spelling, is_label FROM keys WHERE is_bare
    ORDER BY 1, 2, 3, 4 DESC;
INSERT INTO summary SELECT count(*), total(is_label AND spelling GLOB '[a-z][a-z][a-z][a-z]*'),
    total(is_label), NULL FROM name;
"""


def build_index(sources: Sequence[str], cache: Path, base: str) -> Path:
    """The index of these sources in `cache`, built unless their content is already there."""
    check_sources(sources)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, prefix=".building-") as folder:
        scratch = Path(folder)
        snapshots = [snapshot(source, scratch / str(n), base) for n, source in enumerate(sources)]
        content = json.dumps([_NAMED_AS, base, sorted({(s.kind, s.digest) for s in snapshots})])
        path = cache / f"{hashlib.sha256(content.encode()).hexdigest()[:32]}.sqlite"
        if not _is_current(path):
            try:
                _write(snapshots, scratch, base).replace(path)
            except sqlite3.OperationalError as error:
                raise KgbuildError(
                    f"Cannot write the input graph's index in {cache}: {error}.\n"
                    "It needs free space there and in TMPDIR."
                ) from error
    return path


def _is_current(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as file:
        return int.from_bytes(file.read(64)[60:]) == FORMAT  # SQLite's header holds user_version


def _write(snapshots: Sequence[Snapshot], scratch: Path, base: str) -> Path:
    path = scratch / "index"
    with closing(sqlite3.connect(path)) as db:
        db.execute("ATTACH ? AS raw", [str(scratch / "raw")])
        db.executescript(_STAGING)
        for source in snapshots:
            try:
                _stage(db, source.triples)
            except Unreadable as error:
                raise KgbuildError(f"{source.name}: {error.detail}") from None
        db.executescript(_SORTING)
        join_variants(db)
        db.executescript(_SUMMING)
        db.executemany("INSERT INTO keys VALUES (?, ?, ?, ?, ?)", _keys(db))
        db.executescript(_NAMING)
        if not db.execute("SELECT names FROM summary").fetchone()[0]:
            raise KgbuildError(
                f"{', '.join(source.name for source in snapshots)}: no entity has a label, so "
                "nothing can be linked.\nGive entities rdfs:label or skos:prefLabel (in Neo4j, a "
                "name property), or add a term list with the columns id,label as another --kg."
            )
        db.execute("PRAGMA main.synchronous = FULL")  # the last commit flushes the whole file
        db.execute("UPDATE summary SET base = ?", [base])
        db.commit()
    return path


def _keys(db: sqlite3.Connection) -> Iterator[tuple[str, int, str, bool, bool]]:
    for node, rank, spelling in db.execute("SELECT * FROM spelling WHERE node NOT IN hidden"):
        keys = keys_of(spelling)
        for key in filter(None, {*keys, bare(spelling)}):
            yield key, node, spelling, rank < FIRST_ALIAS_RANK, key not in keys


def _stage(db: sqlite3.Connection, triples: Iterator[Triple]) -> None:
    rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)  # of one batch, by table

    @lru_cache(maxsize=500_000)
    def node(iri: str) -> int:
        rows["nodes"].append((number := id_of(iri), iri))
        return number

    while batch := list(islice(triples, _BATCH)):
        for subject, predicate, end, datatype, language in batch:
            if datatype is None:
                if predicate == RDF + "subject" or (predicate == TYPE and end in NOT_ENTITIES):
                    rows["hidden"].append((id_of(subject),))
                elif predicate == OWL + "equivalentProperty":
                    rows["equivalent"].append((subject, end))
                elif predicate == OA + "hasSource":
                    rows["hidden"].append((id_of(end),))
                else:
                    rows["edges"].append((node(subject), node(predicate), node(end)))
            elif predicate in NAME_RANKS:
                foreign = (language or "en").partition("-")[0] not in ("en", "mul")
                if spelling := tidy(end):
                    rank = NAME_RANKS[predicate] + _FOREIGN * foreign
                    rows["names"].append((node(subject), rank, spelling))
            elif predicate in WRITTEN:
                if key := variant_key(end):
                    rows["written"].append((key, node(subject), predicate, end))
            elif predicate == NOTE:
                rows["note"].append((end,))
            else:
                if register := register_of(predicate):
                    for code in codes_in(register, end):
                        rows["codes"].append((node(subject), *code))
                if not predicate.startswith(REGISTER):
                    rows["literals"].append((node(subject), node(predicate), end, datatype))
        for table, values in rows.items():
            insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(values[0]))})"
            db.executemany(insert, set(values) if table in ("names", "written") else values)
        rows.clear()
