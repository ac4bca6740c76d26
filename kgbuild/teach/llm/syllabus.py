"""What a large model is to teach: the brief's relations, and entity types that the model lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyoxigraph as ox

from kgbuild.english.names import usual_kind
from kgbuild.models.folder import Model
from kgbuild.ontology.hierarchy import Hierarchy, key
from kgbuild.ontology.short_form import PREFIXES, union_of
from kgbuild.ontology.terms import Class, Ontology, read_ontology
from kgbuild.records.analysis import QUALIFIERS, REFERENCE, ROLE, Analysis, Kinds
from kgbuild.teach.brief import Lesson, read_brief


@dataclass(frozen=True)
class Syllabus:
    old: Model
    ontology: Ontology
    lessons: dict[str, Lesson]
    new_types: dict[str, Class]

    @cached_property
    def kinds(self) -> Kinds:
        new = {name: entry.kind or usual_kind(name) for name, entry in self.new_types.items()}
        return {**self.old.kinds, **new}

    @cached_property
    def qualifiers(self) -> list[str]:
        used = {name for lesson in self.lessons.values() for name in lesson.property.qualifiers}
        return [name for name in (*QUALIFIERS, "ended") if name in used]

    def turtle(self, documents: Sequence[Analysis]) -> str:
        """The new terms alone, as the rest of the user's ontology is no part of a model."""
        return "\n".join([PREFIXES, *self._classes(), *self._properties(documents), ""])

    def _classes(self) -> Iterator[str]:
        terms = Hierarchy([self.old.ontology, self.ontology])
        for name, entry in self.new_types.items():
            above = (
                i for i in self.old.manifest.types.values() if key(i) in terms.above(entry.iri)
            )
            said = [f"a owl:Class ; rdfs:label {ox.Literal(name)}"]
            said += [f"rdfs:subClassOf <{iri}>" for iri in above]
            said += [f"rdfs:comment {ox.Literal(entry.description)}"] * bool(entry.description)
            said += [f'kg:kind "{entry.kind}"'] * bool(entry.kind)
            yield f"<{entry.iri}> {' ; '.join(said)} ."

    def _properties(self, documents: Sequence[Analysis]) -> Iterator[str]:
        """Where the brief leaves a domain or range open, it is what the labels show."""
        iris = self.old.manifest.types | {name: c.iri for name, c in self.new_types.items()}
        for name, lesson in self.lessons.items():
            prop = lesson.property
            seen = {
                (d.entities[s].type, d.entities[o].type)
                for d in documents
                for s, relation, o in d.relations
                if relation == name
            }
            said = [f"a owl:ObjectProperty ; rdfs:label {ox.Literal(prop.label)}"]
            for side, axiom in enumerate(("domain", "range")):
                pairs = seen | lesson.type_pairs if getattr(prop, axiom) else seen
                said.append(f"rdfs:{axiom} {union_of(sorted({iris[p[side]] for p in pairs}))}")
            said += [f"rdfs:comment {ox.Literal(prop.description)}"] * bool(prop.description)
            said += ["a owl:SymmetricProperty"] * prop.symmetric
            said += ["a owl:AsymmetricProperty"] * prop.asymmetric
            said += ["a owl:FunctionalProperty"] * prop.functional
            said += ["kg:implied true"] * (prop.implied and prop.symmetric)
            if seen:
                yield f"<{prop.iri}> {' ; '.join(said)} ."


def read_syllabus(location: str, old: Model) -> Syllabus:
    ontology = read_ontology(location, old.ontology)
    new_types = _new_types(ontology, old)
    types = old.manifest.types | {name: entry.iri for name, entry in new_types.items()}
    as_taught = Model(old.folder, old.manifest.model_copy(update={"types": types}))
    lessons = read_brief(location, as_taught, None).lessons
    return Syllabus(old, ontology, {lesson.name: lesson for lesson in lessons}, new_types)


def _new_types(ontology: Ontology, old: Model) -> dict[str, Class]:
    """Classes that are described, or that a relation needs and no type of the model stands for."""
    terms, iris = Hierarchy([old.ontology, ontology]), old.manifest.types.values()
    own, known = set(map(key, iris)), set().union(*map(terms.above, iris))
    taken = {name.casefold() for name in (*old.manifest.types, REFERENCE, ROLE)}
    ends = {iri for prop in ontology.properties.values() for iri in prop.domain | prop.range}

    def is_needed(entry: Class) -> bool:
        is_usual = own & terms.above(entry.iri) or usual_kind(entry.label) != "other"
        return entry.iri in ends and not is_usual

    found = [
        entry
        for iri, entry in sorted(ontology.classes.items())
        if key(iri) not in known
        and entry.label.casefold() not in taken
        and (entry.description or is_needed(entry))
    ]
    broader = set().union(*(terms.above(c.iri) - terms.same(c.iri) for c in found))
    return {entry.label: entry for entry in found if key(entry.iri) not in broader}
