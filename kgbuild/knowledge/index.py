"""Look-ups in an indexed input graph. The file is read-only, so workers can share it."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from kgbuild.english.graph_words import GIVES_CLASS, kind_of_node
from kgbuild.english.registers import WIKIDATA, Code
from kgbuild.english.spelling import words_of
from kgbuild.errors import KgbuildError
from kgbuild.knowledge.building import FORMAT
from kgbuild.knowledge.triples import (
    DESCRIPTIONS,
    FIRST_ALIAS_RANK,
    SKOS,
    TERM,
    TYPE,
    id_of,
    iri_for,
    wikidata_property,
)
from kgbuild.ontology.terms import OWL, RDFS
from kgbuild.records.facts import Node, Predicate, Value

_MOST_EDGES = 500  # of one node, for linking and branches; `holds` and `direct_facts` see all
_MOST_NAMESAKES = 50
_ENCYCLOPEDIA_LABELS = 5_000  # its rules would cost smaller graphs right links
_CACHED = 20_000
_TYPE, _TERM = id_of(TYPE), id_of(TERM)
_TERM_CLASSES = {_TERM, id_of(SKOS + "Concept"), id_of(OWL + "Class"), id_of(RDFS + "Class")}
_EMPTY_CLASSES = _TERM_CLASSES | {id_of(OWL + "NamedIndividual"), id_of(OWL + "Thing")}
_SCOPED = re.compile(r"[/#](?:place|person)/[^/.]+\.([^/.]+)$")
_DATE = re.compile(r"-?\d{4}(-\d\d){0,2}")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d{1,3})?")
_EQUIVALENTS = """WITH RECURSIVE same (iri) AS (
    SELECT ? UNION SELECT iif(a = iri, b, a) FROM equivalent, same WHERE iri IN (a, b)
) SELECT iri FROM same"""


class Name(NamedTuple):
    node: int
    spelling: str
    is_label: bool


class Verb(NamedTuple):
    """A predicate of the input graph. `role` is its Wikidata id, or else its words."""

    iri: str
    label: str
    role: str

    @property
    def gives_class(self) -> bool:
        return self.iri == TYPE or self.role in GIVES_CLASS


@dataclass(frozen=True, slots=True)
class Profile:
    """What linking knows of a node."""

    classes: tuple[str, ...]
    kind: str | None
    is_term: bool  # from a term list, a thesaurus or an ontology
    degree: int
    scope: str  # in a graph of kgbuild's, the "texas" of place/paris.texas, or a surname's document
    description: str
    edges: tuple[tuple[Verb, int], ...]
    literals: tuple[tuple[Verb, str], ...]


class KnowledgeIndex:
    """Nodes are numbered by `id_of` their IRI. Every cache is bounded."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        address = f"{self.path.resolve().as_uri()}?mode=ro&immutable=1"
        try:
            self._db = sqlite3.connect(address, uri=True, check_same_thread=False)
            if self._db.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
                raise sqlite3.DatabaseError("another version of kgbuild wrote it")
            summary = self._db.execute("SELECT lower_case_labels, labels, base FROM summary")
            lower_case, labels, self._base = summary.fetchone()
        except sqlite3.DatabaseError as error:
            raise KgbuildError(
                f"{path}: cannot read the input graph's index: {error}. Delete it and run again."
            ) from error
        # Where common nouns are written small, as in Wikidata, a capital marks a proper name.
        self.capitals_matter: bool = lower_case >= max(20, labels / 200)
        # Thousands of proper names: a text's word may well be a namesake that the graph lacks.
        is_large = labels >= max(_ENCYCLOPEDIA_LABELS, 3 * lower_case)
        self.is_encyclopedia: bool = self.capitals_matter and is_large
        self.probe = lru_cache(5 * _CACHED)(self._probe)
        self.names = lru_cache(_CACHED)(self._names)
        self.label = lru_cache(_CACHED)(self._label)
        self.profile = lru_cache(_CACHED // 4)(self._profile)
        self._verb = lru_cache(_CACHED)(self._read_verb)
        self._matching = lru_cache(_CACHED)(self._find_matching)

    def __reduce__(self) -> tuple[type["KnowledgeIndex"], tuple[Path]]:
        return KnowledgeIndex, (self.path,)

    def holds(self, subject: str, predicate: str, object: str, label: str = "") -> bool:
        """Whether the graph has this fact. `object` is an IRI or a literal's lexical value.

        `label` is the predicate in words, which is how tables and Neo4j name theirs.
        """
        cell = iri_for(object, self._base)  # a table cannot say whether 1815 is an id or a year
        edge = "SELECT 1 FROM edge WHERE subject = ? AND predicate = ? AND object IN (?, ?)"
        values = "SELECT value FROM literal WHERE subject = ? AND predicate = ?"
        return any(
            self._column(edge, id_of(subject), verb, id_of(object), id_of(cell))
            or any(agrees(object, held) for held in self._column(values, id_of(subject), verb))
            for verb in self._matching(predicate, label)
        )

    def same_predicates(self, predicate: str, label: str) -> set[str]:
        """The IRIs under which `holds` looks for a fact."""
        return set(map(self.iri, self._matching(predicate, label)))

    def some_edges(self, predicates: Iterable[str], limit: int) -> list[tuple[int, Verb, int]]:
        """Those of a fair sample of subjects, as edges are stored by their subject's hash."""
        ids = ", ".join(str(id_of(iri)) for iri in predicates)
        query = f"SELECT subject, predicate, object FROM edge WHERE predicate IN ({ids}) LIMIT ?"
        return [(a, self._verb(verb), b) for a, verb, b in self._db.execute(query, [limit])]

    def predicates(self) -> list[Verb]:
        return sorted(verb for _, verb in self._verbs if verb.iri != TYPE)

    def predicates_named(self, label: str) -> set[str]:
        return {verb.iri for _, verb in self._verbs if words_of(verb.label) == words_of(label)}

    def notes(self) -> list[str]:
        """What the user should know of how the sources were read."""
        return self._column("SELECT DISTINCT text FROM note")

    def direct_facts(self, iri: str) -> Iterator[tuple[Node, Predicate, Node | Value]]:
        """A node's classes, then its other edges, then its literals; none for an unknown IRI."""
        node = id_of(iri)
        edges = [(self._verb(verb), end) for verb, end in self._edges(node, -1) if end != _TERM]
        literals = sorted((self._verb(row[0]), *row[1:]) for row in self._literals(node, -1))
        if not edges and not literals:
            return
        subject = self._node(node)
        for verb, end in sorted(edges, key=lambda e: (e[0].iri != TYPE, e[0].iri, self.iri(e[1]))):
            yield subject, Predicate(verb.iri, verb.label), self._node(end)
        for verb, value, datatype in literals:
            yield subject, Predicate(verb.iri, verb.label), Value(value, datatype, value)

    def codes(self, node: int) -> set[Code]:
        query = "SELECT register, value FROM code WHERE node = ?"
        return set(map(Code._make, self._db.execute(query, [node])))

    def bearing(self, code: Code) -> list[int]:
        """The nodes that have this id. A Wikidata id may also be a node's own."""
        query = "SELECT node FROM code WHERE register = ? AND value = ?"
        nodes = self._column(query, *code)
        if not nodes and code.register == WIKIDATA:
            iris = f"http://www.wikidata.org/entity/{code.value}", iri_for(code.value, self._base)
            return list(filter(self.label, map(id_of, iris)))
        return nodes

    def iri(self, node: int) -> str:
        return self._db.execute("SELECT iri FROM node WHERE id = ?", [node]).fetchone()[0]

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self._db.execute(query, parameters)]

    def _probe(self, key: str) -> tuple[bool, bool]:
        """Whether a name has this key, and whether a longer name starts with it."""
        query = """SELECT EXISTS (SELECT 1 FROM name WHERE key = ?1),
            EXISTS (SELECT 1 FROM name WHERE key > ?1 || ' ' AND key < ?1 || '!')"""
        return self._db.execute(query, [_storable(key)]).fetchone()

    def _names(self, key: str, table: str = "name") -> tuple[Name, ...]:
        """Empty for a name that too many nodes share to be told apart.

        The table "bare" has the names whose `bare` form is none of their keys, under that form.
        """
        query = f"SELECT node, spelling, is_label FROM {table} WHERE key = ? LIMIT ?"
        rows = self._db.execute(query, [_storable(key), 4 * _MOST_NAMESAKES]).fetchall()
        crowded = len(rows) == 4 * _MOST_NAMESAKES or len({r[0] for r in rows}) > _MOST_NAMESAKES
        return () if crowded else tuple(map(Name._make, rows))

    def _label(self, node: int) -> str:
        """Empty for a node that has no name."""
        query = "SELECT spelling FROM spelling WHERE node = ? ORDER BY rank, spelling LIMIT 1"
        return "".join(self._column(query, node))

    def readable(self, node: int) -> str:
        """The node's label, or else the last part of its IRI."""
        iri = "" if self.label(node) else self.iri(node).rstrip("/#")
        return self.label(node) or unquote(re.split("[/#]", iri)[-1].replace("_", " "))

    def _profile(self, node: int) -> Profile:
        edges = [(self._verb(verb), end) for verb, end in self._edges(node, _MOST_EDGES)]
        literals = [(self._verb(v), value) for v, value, _ in self._literals(node, _MOST_EDGES)]
        query = "SELECT predicate, count FROM incoming WHERE object = ?"
        incoming = self._db.execute(query, [node]).fetchall()
        is_term = any(verb.iri == TYPE and end in _TERM_CLASSES for verb, end in edges)
        edges = [(verb, end) for verb, end in edges if end not in _EMPTY_CLASSES]
        classes = tuple(sorted(self.readable(end) for verb, end in edges if verb.gives_class))
        outgoing = {verb.role for verb, _ in edges} | {verb.role for verb, _ in literals}
        scope = _SCOPED.search(self.iri(node))
        return Profile(
            classes,
            kind_of_node(classes, outgoing, (self._verb(verb).role for verb, _ in incoming)),
            is_term,
            len(edges) + sum(count for _, count in incoming),
            unquote(scope[1].replace("_", " ")) if scope else "",
            " ".join(value for verb, value in literals if verb.iri in DESCRIPTIONS)[:1000],
            tuple(edges),
            tuple((verb, value[:100]) for verb, value in literals if verb.iri not in DESCRIPTIONS),
        )

    def _edges(self, node: int, limit: int) -> list[tuple[int, int]]:
        query = "SELECT predicate, object FROM edge WHERE subject = ?1 AND predicate {} ?2"
        both = f"{query.format('=')} UNION ALL {query.format('!=')} LIMIT ?3"
        return self._db.execute(both, [node, _TYPE, limit]).fetchall()

    def _literals(self, node: int, limit: int) -> list[tuple[int, str, str]]:
        query = "SELECT predicate, value, datatype FROM literal WHERE subject = ? LIMIT ?"
        return self._db.execute(query, [node, limit]).fetchall()

    def _node(self, node: int) -> Node:
        query = "SELECT object FROM edge WHERE subject = ? AND predicate = ?"
        classes = set(self._column(query, node, _TYPE)) - _EMPTY_CLASSES
        named = [(self.readable(end), self.iri(end)) for end in classes]
        kind, kind_iri = min(named, default=("Thing", None))
        label = self.readable(node)
        query = "SELECT spelling FROM spelling WHERE node = ? AND rank >= ? ORDER BY spelling"
        aliases = (name for name in self._column(query, node, FIRST_ALIAS_RANK) if name != label)
        return Node(self.iri(node), label, kind, kind_iri, tuple(aliases))

    def _read_verb(self, node: int) -> Verb:
        iri = self.iri(node)
        wikidata = wikidata_property(iri)
        # Wikidata's dumps put a property's label on its entity, not on the IRI that facts use.
        label = self.label(node) or self.label(id_of(f"http://www.wikidata.org/entity/{wikidata}"))
        label = label or wikidata or words_of(self.readable(node))
        return Verb(iri, label, wikidata or words_of(label))

    def _find_matching(self, predicate: str, label: str) -> tuple[int, ...]:
        """The graph's predicates that mean the same as this one."""
        same = set(self._column(_EQUIVALENTS, predicate))
        wikidata = set(filter(None, map(wikidata_property, same)))
        words, minted = words_of(label), f"{self._base}id/"
        return tuple(
            node
            for node, verb in self._verbs
            if verb.iri in same
            or verb.role in wikidata
            or (words and verb.iri.startswith(minted) and words_of(verb.label) == words)
        )

    @cached_property
    def _verbs(self) -> list[tuple[int, Verb]]:
        return [(node, self._read_verb(node)) for node in self._column("SELECT id FROM predicate")]


def agrees(value: str, held: str) -> bool:
    """Whether a value says nothing that `held` does not: 1815 agrees with 1815-12-10."""
    if value == held:
        return True
    if _DATE.fullmatch(value) and re.match(rf"\+?{value}(-\d\d|T|Z)", held):
        return True
    numbers = _NUMBER.fullmatch(value) and _NUMBER.fullmatch(held)
    return bool(numbers) and Decimal(value) == Decimal(held)


def _storable(key: str) -> str:
    """SQLite refuses the lone surrogates that broken JSON can hold."""
    return key if key.isascii() else key.encode(errors="replace").decode()
