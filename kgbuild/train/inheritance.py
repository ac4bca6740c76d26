"""What a model takes over from the one that it adds to: its terms, and its networks' build."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel

from kgbuild.english.names import THINGS
from kgbuild.errors import UsageError
from kgbuild.models.folder import ONTOLOGY_FILE, Model
from kgbuild.ontology.hierarchy import Hierarchy, key
from kgbuild.ontology.terms import KG, OWL, RDFS, parse_ontology
from kgbuild.train.settings import TrainSettings

if TYPE_CHECKING:
    from kgbuild.train.labels import Labels

Table = TypeVar("Table", bound=BaseModel)
_SHAPE = ("width", "pair_width", "pooled", "mark_types")  # its weights fit no other
_READING = ("window", "max_distance", "hide_own_edges")


def inherited_settings(settings: TrainSettings, old: Model) -> TrainSettings:
    """Where the user set nothing: the old model's build, and training that disturbs it least."""
    manifest, built = old.manifest, old.architecture.model_dump()
    steady = {"dropout": 0.0, "early_stopping": False}  # it is closest once the rate has decayed
    own = {name: built[name] for name in _SHAPE + _READING}
    encoder = old.architecture.encoder
    own["frozen_layers"] = encoder.layers // 2
    own["learning_rate"] = 1e-4 if encoder.hidden <= 512 else 2e-5  # two thirds of the usual
    chosen = {"head": built["head"], "licence": manifest.licence, "language": manifest.language}
    settings = _with_defaults(settings, chosen).model_copy(
        update={
            "entities": _with_defaults(settings.entities, steady | _few_terms(settings)),
            "relations": _with_defaults(settings.relations, steady | own),
        }
    )
    given = {"head": settings.head} | settings.relations.model_dump(include=set(_SHAPE))
    for name, value in given.items():
        if value != built[name]:
            raise UsageError(
                f"{name} = {value}: {manifest.name} has {built[name]}, and only a network of the "
                "same build can keep its labels.\nLeave this setting out, or add --forget to learn "
                "only the labels of the data."
            )
    return settings


def _few_terms(settings: TrainSettings) -> dict[str, float]:
    """With no graph, terms serve only to keep what the old tagger learned of them."""
    return {} if settings.kg else {"knowledge_share": 0.2}


def _with_defaults(table: Table, defaults: Mapping[str, Any]) -> Table:
    unset = {name: value for name, value in defaults.items() if name not in table.model_fields_set}
    return table.model_copy(update=unset)


def inherited_labels(labels: "Labels", old: Model) -> "Labels":
    """Adds the old terms. A new type is a kind of an old one, so its relations apply to both."""
    before, stand_ins = old.manifest, _stand_ins(labels, old)
    lines = [
        f"<{labels.types[new]}> <{RDFS}subClassOf> <{before.types[name]}> ."
        for new, name in stand_ins.items()
    ]
    lines += [
        f"<{iri}> <{OWL}equivalentClass> <{before.types[name]}> ."
        for name, iri in labels.types.items()
        if before.types.get(name, iri) != iri
    ]
    stated = parse_ontology(labels.turtle).classes
    lines += [
        f'<{labels.types[new]}> <{KG}kind> "{old.kinds[name]}" .'
        for new, name in stand_ins.items()
        if not stated[labels.types[new]].kind
    ]
    taken = set(labels.relations.values())
    relations = {name: iri for name, iri in before.relations.items() if iri not in taken}
    return replace(
        labels,
        types=dict(sorted((before.types | labels.types).items())),
        relations=dict(sorted((relations | labels.relations).items())),
        turtle="\n".join(
            [(old.folder / ONTOLOGY_FILE).read_text("utf-8"), labels.turtle, *lines, ""]
        ),
        stand_ins=stand_ins,
    )


def _stand_ins(labels: "Labels", old: Model) -> dict[str, str]:
    """The old type above each new one, or else the one that would have had its names."""
    terms, types = Hierarchy([parse_ontology(labels.turtle), old.ontology]), old.manifest.types
    found = {}
    for new in (name for name in labels.types if name not in types):
        kind, above = labels.kinds[new], terms.above(labels.types[new])
        options = [name for name, iri in types.items() if key(iri) in above]
        options += [
            name
            for name in types
            if old.kinds[name] == kind and (kind != "other" or name.casefold() in THINGS)
        ]
        if options:
            found[new] = options[0]
    return found
