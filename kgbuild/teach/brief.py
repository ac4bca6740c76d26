"""The ontology as a brief: the relations to teach, and their examples as labelled documents."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

from kgbuild.errors import UsageError
from kgbuild.errors.redaction import shown
from kgbuild.io.progress import log
from kgbuild.models.folder import Model
from kgbuild.models.heads import TypePairs
from kgbuild.ontology.matching import match
from kgbuild.ontology.terms import Ontology, Property, read_ontology
from kgbuild.records.analysis import LITERAL_KINDS, REFERENCE, Analysis, Entity, Span

Detect = Callable[[Analysis], Analysis]

_PIECE = re.compile(r"\\([][{}])|\[([^][{}]*)\]|\{([^][{}]*)\}|(.)", re.S)
_HOW = (
    "Put the subject in square brackets and the object in braces: "
    '"[Kerrow Mills] has engaged {Pell LLP}." Write \\ before any other bracket or brace.'
)


@dataclass(frozen=True)
class Lesson:
    """One relation to teach."""

    name: str  # in the model, and as the predicate of labels
    property: Property
    type_pairs: TypePairs  # the model's types of subject and object that it may hold between
    examples: tuple[Analysis, ...]


@dataclass(frozen=True)
class Brief:
    ontology: Ontology
    lessons: tuple[Lesson, ...]


def read_brief(location: str, model: Model, detect: Detect | None) -> Brief:
    """A lesson for each described property that the model lacks, or was only taught.

    There is no `detect` where the tagger will be taught too.
    """
    ontology = read_ontology(location, model.ontology)
    taught = {model.manifest.relations[name]: name for name in model.architecture.taught}
    again = [prop for iri, prop in ontology.properties.items() if iri in taught]
    wanted = {prop.iri: prop for prop in (*model.rules(ontology).unmatched, *again)}
    names = set(model.architecture.outputs)
    lessons = []
    for iri, prop in sorted(wanted.items()):
        if not (prop.description or prop.examples):
            log.warning("%s has no description or example, so it is not taught.", prop.label)
            continue
        name = taught.get(iri) or (iri if prop.label in names else prop.label)
        names.add(name)
        lessons.append(_lesson(name, prop, ontology, model, detect, shown(location)))
    if not lessons:
        raise UsageError(
            f"{shown(location)}: there is nothing to teach, as it describes no relation that the "
            "model lacks.\nGive a relation a description and examples (in Turtle, rdfs:comment and "
            "skos:example). `kgbuild info` lists the model's relations."
        )
    return Brief(ontology, tuple(lessons))


def _lesson(
    name: str, prop: Property, ontology: Ontology, model: Model, detect: Detect | None, file: str
) -> Lesson:
    where = f"{file}: {prop.label}"
    pairs = _type_pairs(prop, ontology, model, where)
    examples = tuple(_example(text, name, pairs, model, detect, where) for text in prop.examples)
    # With no range, its objects are names, unless the examples show dates or numbers.
    if detect and not prop.range:
        shown_types = {e.entities[end].type for e in examples for _, _, end in e.relations}
        values = {kind for kind in model.kinds if model.kinds[kind] in LITERAL_KINDS}
        unwanted = values - shown_types
        if shown_types and shown_types <= values:
            unwanted = model.kinds.keys() - shown_types
        pairs = frozenset(pair for pair in pairs if pair[1] not in unwanted)
    return Lesson(name, prop, pairs, examples)


def _type_pairs(prop: Property, ontology: Ontology, model: Model, where: str) -> TypePairs:
    unbounded = replace(prop, domain=frozenset(), range=frozenset())
    own = replace(model.ontology, properties={**model.ontology.properties, prop.iri: unbounded})
    rules = match(model.manifest.types, {"": prop.iri}, own, ontology)
    types = ", ".join(model.manifest.types)
    for iri in sorted(set(rules.unchecked) & (prop.domain | prop.range)):
        label = ontology.classes[iri].label if iri in ontology.classes else iri
        log.warning(
            "%s: the model has no type %s, so any name may be one. It has %s.", where, label, types
        )
    straight = (rule for rule in rules.rules if rule.predicate == prop.iri and not rule.flip)
    if pairs := frozenset((rule.subject_type, rule.object_type) for rule in straight):
        return pairs
    raise UsageError(
        f"{where}: the model finds nothing that fits its subject and object.\nIts types are "
        f"{types}. A subject is a name, and an object is a name, a date or a number."
    )


def _example(
    marked: str, name: str, pairs: TypePairs, model: Model, detect: Detect | None, where: str
) -> Analysis:
    text, sides = _unmarked(marked, where)
    found = detect(Analysis("", text)).detected if detect else ()
    entities = []
    for side, spans in enumerate(sides):
        allowed = {pair[side] for pair in pairs}
        usual = min(allowed, key=lambda kind: (model.kinds[kind] != "other", kind))
        for start, end in spans:
            seen = [m.type for m in found if m.start < end and start < m.end]
            fitting = [kind for kind in seen if kind in allowed or kind == REFERENCE]
            if detect and not fitting:
                log.warning(
                    "%s: the model takes %r for %s, so it may miss facts like this example's.",
                    *(where, text[start:end], f"a name of type {seen[0]}" if seen else "no name"),
                )
            entities.append(Entity([*fitting, usual][0], ((start, end),)))
    facts = product(range(len(sides[0])), [name], range(len(sides[0]), len(entities)))
    # The sentence may state more facts than are marked, so its other pairs are only likely false.
    return Analysis(marked, text, tuple(entities), tuple(facts), {name: 0.3}, types=())


def _unmarked(marked: str, where: str) -> tuple[str, Sequence[list[Span]]]:
    """The plain text, and the spans of its subjects and of its objects."""
    text = ""
    sides: tuple[list[Span], list[Span]] = [], []
    for escaped, *names, plain in _PIECE.findall(marked):
        if plain and plain in "[]{}":
            raise UsageError(f"{where}: the example {marked!r} has a stray {plain}.\n{_HOW}")
        for spans, name in zip(sides, names, strict=True):
            if words := name.strip():
                start = len(text) + name.index(words)
                spans.append((start, start + len(words)))
        text += escaped + "".join(names) + plain
    for spans, what in zip(sides, ("subject", "object"), strict=True):
        if not spans:
            raise UsageError(f"{where}: the example {marked!r} marks no {what}.\n{_HOW}")
    return text, sides
