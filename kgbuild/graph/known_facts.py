"""Sets the merged graph against the input graph: what is known, what is new, what to copy."""

from collections.abc import Iterator
from typing import Any

from kgbuild.graph.graph import Graph
from kgbuild.graph.rows import KEY, KEY_COLUMNS
from kgbuild.knowledge.index import KnowledgeIndex, agrees
from kgbuild.records.facts import Node

_LINKED = "SELECT iri FROM namings WHERE linked"
# Not "parent", under which both a father and a mother are written.
_SINGLE_VALUED = """SELECT predicate FROM rules GROUP BY predicate
    HAVING count(DISTINCT relation) = 1 AND NOT bool_or(flip)
        AND min(relation) IN (SELECT relation FROM exclusions WHERE how = 'one')"""


def count_linked(graph: Graph) -> int:
    return graph.db.count(f"nodes WHERE iri IN ({_LINKED})")


def mark_known(graph: Graph, index: KnowledgeIndex, only_new: bool, add_known: bool) -> int:
    """Mark the facts that the input graph holds, and return how many there are."""
    candidates = graph.db.rows(
        f"""SELECT {KEY}, label, predicate IN (SELECT predicate FROM rules WHERE one_way)
        FROM facts JOIN predicates ON iri = predicate WHERE subject IN ({_LINKED})"""
    )
    held = (
        (subject, predicate, object_, datatype)
        for subject, predicate, object_, datatype, label, symmetric in candidates
        if index.holds(subject, predicate, object_, label)
        or (symmetric and index.holds(object_, predicate, subject, label))
    )
    graph.db.load("held", KEY_COLUMNS, held)
    graph.db.execute(f"UPDATE facts SET known = true WHERE ({KEY}) IN (SELECT ({KEY}) FROM held)")
    _mark_contradicted(graph, index)
    if only_new:
        graph.db.execute(
            f"""DELETE FROM facts WHERE known;
            DELETE FROM evidence WHERE ({KEY}) IN (SELECT ({KEY}) FROM held);
            DELETE FROM namings WHERE (doc, iri) NOT IN (
                SELECT (doc, subject) FROM evidence UNION SELECT (doc, object) FROM evidence);
            DELETE FROM nodes WHERE iri NOT IN (SELECT iri FROM namings)"""
        )
    if add_known:
        _copy_direct_facts(graph, index)
    return graph.db.count("held")


def _mark_contradicted(graph: Graph, index: KnowledgeIndex) -> None:
    """An unlinked object may be the input graph's under another name, so it contradicts nothing."""
    candidates = graph.db.rows(
        f"""SELECT {KEY}, label FROM facts JOIN predicates ON iri = predicate
        WHERE NOT known AND subject IN ({_LINKED}) AND (datatype != '' OR object IN ({_LINKED}))
            AND predicate IN ({_SINGLE_VALUED})"""
    )

    def is_contradicted(subject: str, predicate: str, value: str, label: str) -> bool:
        verbs = index.same_predicates(predicate, label)
        held = [end for _, verb, end in index.direct_facts(subject) if verb.iri in verbs]
        # A table's "1815" may be a node. Its label is then the value.
        values = [end.label if isinstance(end, Node) else end.value for end in held]
        return bool(held) and not any(agrees(one, value) for one in values)

    rows = (row[:4] for row in candidates if is_contradicted(row[0], row[1], row[2], row[4]))
    graph.db.load("contradicted", KEY_COLUMNS, rows)
    graph.db.execute(
        f"UPDATE facts SET conflict = true WHERE ({KEY}) IN (SELECT ({KEY}) FROM contradicted)"
    )


def _copy_direct_facts(graph: Graph, index: KnowledgeIndex) -> None:
    def rows() -> Iterator[tuple[Any, ...]]:
        for (iri,) in graph.db.rows(f"SELECT iri FROM nodes WHERE iri IN ({_LINKED})"):
            for subject, predicate, end in index.direct_facts(iri):
                if graph.corrector.denies(index, subject, predicate, end):
                    continue
                if isinstance(end, Node):
                    object_ = end.iri, "", end.label, end.type, end.type_iri
                else:
                    object_ = end.value, end.datatype, end.label, "", None
                yield iri, predicate.iri, *object_, predicate.label

    columns = f"{KEY_COLUMNS}, label TEXT, type TEXT, type_iri TEXT, predicate_label TEXT"
    graph.db.load("copied", columns, rows())
    graph.db.execute(
        f"""INSERT INTO facts BY NAME
        SELECT {KEY}, min(label) FILTER (datatype != '') AS object_label,
            1 AS confidence, 0 AS support, true AS known
        FROM copied ANTI JOIN facts USING ({KEY}) GROUP BY ALL;
        INSERT INTO nodes BY NAME
        SELECT object AS iri, min(label) AS label, min(type) AS type, min(type_iri) AS type_iri,
            [] AS aliases
        FROM copied WHERE datatype = '' AND object NOT IN (SELECT iri FROM nodes) GROUP BY object;
        INSERT INTO predicates SELECT DISTINCT predicate, predicate_label FROM copied
        WHERE predicate NOT IN (SELECT iri FROM predicates)"""
    )
