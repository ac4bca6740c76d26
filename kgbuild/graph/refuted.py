"""Which facts of the input graph a `wrong` rule denies, so that --add-known leaves them out."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

from kgbuild.graph.correct import names_relation
from kgbuild.graph.identities import lookups
from kgbuild.graph.merged import Graph
from kgbuild.knowledge.index import KnowledgeIndex, agrees
from kgbuild.records.facts import Node, Predicate, Value


class _Denial(NamedTuple):
    line: int
    relation: str  # as the rule has it
    predicates: Set[str]  # the input graph's, that mean the same as the ontology's
    objects: Set[str]


class Refuted:
    """The input graph has its own predicates, and names things that no document does."""

    def __init__(self, graph: Graph, index: KnowledgeIndex) -> None:
        self.used_lines: set[int] = set()
        self._by_subject: dict[str, list[_Denial]] = defaultdict(list)
        for line, subjects, relation, iri, label, objects in graph.rows("FROM denials"):
            denial = _Denial(line, relation, index.same_predicates(iri, label), set(objects))
            for subject in subjects:
                self._by_subject[subject].append(denial)

    def denies(self, subject: Node, predicate: Predicate, end: Node | Value) -> bool:
        if not self._by_subject:
            return False
        lines = {
            denial.line
            for name in _names(subject)
            for denial in self._by_subject.get(name, ())
            if predicate.iri in denial.predicates
            or names_relation(denial.relation, predicate.iri, predicate.label)
            if _is_among(end, denial.objects)
        }
        self.used_lines |= lines
        return bool(lines)


def _names(node: Node) -> set[str]:
    return {node.iri}.union(*map(lookups, [node.label, *node.aliases]))


def _is_among(end: Node | Value, objects: Set[str]) -> bool:
    if isinstance(end, Node):
        return bool(_names(end) & objects)
    return bool(lookups(end.value) & objects) or any(agrees(o, end.value) for o in objects)
