"""The input graph's edges in a model's terms: its relations, and its entity types."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.triples import id_of
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import Entity, Triple

Pattern = tuple[str, str, str]  # the subject's type, a relation, and the object's type

_SAMPLE = 20_000  # edges; enough for the shares of all but the rarest patterns


class Edges:
    """A predicate matches a relation just as it does where a fact is marked `known`."""

    def __init__(self, index: KnowledgeIndex, properties: Mapping[str, Property]) -> None:
        self._index, self._properties = index, properties
        self._relations: dict[str, list[str]] = defaultdict(list)
        for name, prop in properties.items():
            for predicate in index.same_predicates(prop.iri, prop.label):
                self._relations[predicate].append(name)

    def between(self, entities: Sequence[Entity]) -> frozenset[Triple]:
        """The facts that the graph holds between a document's linked entities."""
        numbers = defaultdict(list)
        for number, entity in enumerate(entities):
            if entity.link:
                numbers[id_of(entity.link.iri)].append(number)
        facts = {
            (subject, relation, object_)
            for node, subjects in numbers.items()
            for verb, end in self._index.profile(node).edges
            for object_ in numbers.get(end, ())
            for relation in self._relations.get(verb.iri, ())
            for subject in subjects
        }
        return frozenset(facts | {f[::-1] for f in facts if self._properties[f[1]].symmetric})

    def patterns(self, type_of: Callable[[int], str | None]) -> Counter[Pattern]:
        """How often each relation joins each two types, in a sample of the edges."""
        counts: Counter[Pattern] = Counter()
        for start, verb, end in self._index.some_edges(self._relations, _SAMPLE):
            if (subject := type_of(start)) and (object_ := type_of(end)):
                counts.update((subject, name, object_) for name in self._relations[verb.iri])
        return counts
