"""Finds the entities and relations that somebody means by a name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from anyascii import anyascii

from kgbuild.english.names import normalise
from kgbuild.english.spelling import words_of
from kgbuild.ontology.terms import local_name
from kgbuild.targets.questions.graph_file import GraphFile

_MOST_CANDIDATES = 500
_ALIKE = 0.82  # by Jaro and Winkler's measure
_NAMES = """
CREATE TABLE names AS
WITH ends AS (
    SELECT subject AS iri, subject_label AS label, subject_type AS type, subject_aliases AS aliases
    FROM facts UNION ALL
    SELECT object, object_label, object_type, object_aliases FROM facts WHERE object IS NOT NULL
), entities AS (
    SELECT iri, any_value(label) AS label, any_value(type) AS type, any_value(aliases) AS aliases
    FROM ends GROUP BY iri
)
SELECT iri, label, type, lower(replace(
    CASE WHEN length(name) = strlen(name) THEN name ELSE plain(name) END, '''', '')) AS key
FROM (SELECT *, unnest(list_append(aliases, label)) AS name FROM entities)"""


class Entity(NamedTuple):
    iri: str
    label: str
    type: str


def words_in(name: str) -> list[str]:
    """As typed on a plain keyboard."""
    return re.findall(r"[a-z0-9]+", anyascii(name).lower().replace("'", ""))


class Names:
    def __init__(self, graph: GraphFile) -> None:
        self._graph, self._listed = graph, False

    def meant(self, name: str) -> list[Entity]:
        """Those with this IRI or label; or else with this name in any spelling; or else the only
        one whose name has these words.
        """
        asked = "$1 IN ({0}, {0}_label)"
        asked += " OR list_contains({0}_same_as, $1)" * (":" in name)
        ends = (
            f"SELECT {end}, {end}_label, {end}_type FROM facts "
            f"WHERE {end} IS NOT NULL AND ({asked.format(end)})"
            for end in ("subject", "object")
        )
        if rows := self._graph.rows(f"{' UNION '.join(ends)} ORDER BY 1", name):
            return list(map(Entity._make, rows))
        words, candidates = _essence(name), self._containing(name)
        same = {entity for entity, key in candidates if _essence(key) == words}
        longer = {entity for entity, key in candidates if words <= set(words_in(key))}
        return sorted(same or (longer if len(longer) == 1 else ()))

    def search(self, name: str, limit: int) -> list[Entity]:
        """Those whose names hold its words, the shortest first; or else those spelt like it."""
        if candidates := self._containing(name):
            return list(dict.fromkeys(entity for entity, _ in candidates))[:limit]
        rows = self._graph.rows(
            """SELECT iri, label, type FROM (SELECT *, greatest(
                jaro_winkler_similarity(key, $1, $2),
                jaro_winkler_similarity(split_part(key, ' ', -1), $1, $2)) AS likeness FROM names)
            WHERE likeness > 0 GROUP BY ALL ORDER BY max(likeness) DESC, iri LIMIT $3""",
            *(" ".join(words_in(name)), _ALIKE, limit),
        )
        return list(map(Entity._make, rows))

    def _containing(self, name: str) -> list[tuple[Entity, str]]:
        if not self._listed:
            self._graph.db.create_function("plain", lambda name: anyascii(name), ["TEXT"], "TEXT")
            self._graph.rows(_NAMES)
            self._listed = True
        words = sorted(_essence(name))
        holds = " AND ".join(["contains(key, ?)"] * len(words)) or "false"
        query = f"FROM names WHERE {holds} ORDER BY length(key), key, iri LIMIT {_MOST_CANDIDATES}"
        return [(Entity(*row[:3]), row[3]) for row in self._graph.rows(query, *words)]


def _essence(name: str) -> set[str]:
    return set(words_in(normalise(name)))


def relations_meant(graph: GraphFile, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The IRIs of those with these labels, ids or IRIs, and a note on each name that has none."""
    known = dict(graph.rows("SELECT DISTINCT predicate, predicate_label FROM facts ORDER BY 2, 1"))
    iris, notes = [], []
    for name in names:
        found = [
            iri
            for iri, label in known.items()
            if words_of(name) in map(words_of, (iri, label, local_name(iri)))
        ]
        iris += found
        if not found:
            have = ", ".join(known.values()) or "none"
            notes.append(f'No fact has the relation "{name}". The graph has: {have}.')
    return iris, notes
