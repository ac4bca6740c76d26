"""Streams sources into one SQLite file. SQLite sorts on disk, so memory stays flat."""

import hashlib
import json
import sqlite3
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import islice
from pathlib import Path

from kgbuild.english.names import tidy
from kgbuild.english.spelling import keys_of, variant_key
from kgbuild.errors import KgbuildError
from kgbuild.knowledge.sources import Snapshot, check_sources, snapshot
from kgbuild.knowledge.triples import (
    CELL,
    CELL_RANK,
    FIRST_ALIAS_RANK,
    NAME_RANKS,
    NOTE,
    OA,
    OWL,
    RDF,
    SKOS,
    TERM,
    TYPE,
    WRITTEN,
    Triple,
)
from kgbuild.knowledge.variants import join_variants

FORMAT = 1

_BATCH = 50_000
_FOREIGN = 10  # added to a name's rank: a node keeps its best group of names
_NOT_ENTITIES = frozenset(
    [RDF + "Statement", RDF + "Property", SKOS + "ConceptScheme", SKOS + "Collection"]
    + [OA + name for name in ("Annotation", "SpecificResource")]
    + [OA + name for name in ("TextPositionSelector", "TextQuoteSelector")]
    + [OWL + name for name in ("Ontology", "ObjectProperty", "DatatypeProperty")]
    + [OWL + "AnnotationProperty"]
)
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

INSERT OR IGNORE INTO hidden SELECT id FROM predicate;
CREATE TABLE raw.keys (key, node, spelling, is_label);
CREATE TABLE name (key, node, spelling, is_label, PRIMARY KEY (key, node, spelling)) WITHOUT ROWID;
CREATE TABLE summary (names, lower_case_labels, labels, base);
PRAGMA user_version = {FORMAT};
"""
_NAMING = """
INSERT OR IGNORE INTO name SELECT * FROM keys ORDER BY 1, 2, 3, 4 DESC;
INSERT INTO summary SELECT count(*), total(is_label AND spelling GLOB '[a-z][a-z][a-z][a-z]*'),
    total(is_label), NULL FROM name;
"""


def id_of(iri: str) -> int:
    """A hash needs no table in memory. One graph of 10^7 nodes in 370,000 has a collision."""
    digest = hashlib.blake2b(iri.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def build_index(sources: Sequence[str], cache: Path, base: str) -> Path:
    """The index of these sources in `cache`, built unless their content is already there."""
    check_sources(sources)
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache, prefix=".building-") as folder:
        scratch = Path(folder)
        snapshots = [snapshot(source, scratch / str(n), base) for n, source in enumerate(sources)]
        content = json.dumps([FORMAT, base, sorted({(s.kind, s.digest) for s in snapshots})])
        path = cache / f"{hashlib.sha256(content.encode()).hexdigest()[:32]}.sqlite"
        if not path.exists():
            try:
                _write(snapshots, scratch, base).replace(path)
            except sqlite3.OperationalError as error:
                raise KgbuildError(
                    f"Cannot write the input graph's index in {cache}: {error}.\n"
                    "It needs free space there and in TMPDIR."
                ) from error
    return path


def _write(snapshots: Sequence[Snapshot], scratch: Path, base: str) -> Path:
    path = scratch / "index"
    with closing(sqlite3.connect(path)) as db:
        db.execute("ATTACH ? AS raw", [str(scratch / "raw")])
        db.executescript(_STAGING)
        for source in snapshots:
            _stage(db, source.triples(base))
        db.executescript(_SORTING)
        join_variants(db, id_of(TYPE), id_of(TERM))
        db.executescript(_SUMMING)
        db.execute(
            "INSERT OR IGNORE INTO hidden SELECT object FROM incoming WHERE predicate = ?",
            [id_of(TYPE)],
        )
        spellings = db.execute("SELECT * FROM spelling WHERE node NOT IN hidden")
        db.executemany(
            "INSERT INTO keys VALUES (?, ?, ?, ?)",
            (
                (key, node, spelling, rank < FIRST_ALIAS_RANK)
                for node, rank, spelling in spellings
                for key in keys_of(spelling)
                if key
            ),
        )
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


def _stage(db: sqlite3.Connection, triples: Iterable[Triple]) -> None:
    nodes: list[tuple[int, str]] = []

    @lru_cache(maxsize=500_000)
    def node(iri: str) -> int:
        nodes.append((id_of(iri), iri))
        return nodes[-1][0]

    stream = iter(triples)
    while batch := list(islice(stream, _BATCH)):
        edges, literals, names, hidden = [], [], [], []
        written = set()
        for subject, predicate, end, datatype, language in batch:
            if datatype is None:
                if predicate == RDF + "subject" or (predicate == TYPE and end in _NOT_ENTITIES):
                    hidden.append((id_of(subject),))
                elif predicate == OWL + "equivalentProperty":
                    db.execute("INSERT INTO equivalent VALUES (?, ?)", [subject, end])
                elif predicate == OA + "hasSource":
                    hidden.append((id_of(end),))
                else:
                    edges.append((node(subject), node(predicate), node(end)))
                continue
            foreign = language is not None and language.partition("-")[0] not in ("en", "mul")
            if predicate in NAME_RANKS or predicate == CELL:
                rank = (
                    CELL_RANK if predicate == CELL else NAME_RANKS[predicate] + _FOREIGN * foreign
                )
                if spelling := tidy(end):
                    names.append((node(subject), rank, spelling))
            elif predicate in WRITTEN:
                written.add((node(subject), predicate, end))
            elif predicate == NOTE:
                db.execute("INSERT INTO note VALUES (?)", [end])
            else:
                literals.append((node(subject), node(predicate), end, datatype))
        db.executemany("INSERT INTO edges VALUES (?, ?, ?)", edges)
        db.executemany("INSERT INTO literals VALUES (?, ?, ?, ?)", literals)
        db.executemany("INSERT INTO names VALUES (?, ?, ?)", set(names))
        keyed = ((key, *row) for row in written if (key := variant_key(row[2])))
        db.executemany("INSERT INTO written VALUES (?, ?, ?, ?)", keyed)
        db.executemany("INSERT OR IGNORE INTO hidden VALUES (?)", hidden)
        db.executemany("INSERT INTO nodes VALUES (?, ?)", nodes)
        nodes.clear()
