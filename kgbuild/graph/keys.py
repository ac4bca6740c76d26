"""An entity's IRI, less its base: from its name, its coarse kind and what a place is within."""

from collections.abc import Sequence
from dataclasses import replace

from kgbuild.english.bodies import COMMON_BODIES, is_generic
from kgbuild.english.names import coarse, normalise
from kgbuild.english.personal_names import goes_by_title
from kgbuild.ontology.iris import slug
from kgbuild.records.analysis import Entity

SEGMENTS = {"person": "person", "place": "place", "other": "thing"}


def key_of(entity: Entity, content: str) -> str | None:
    """None for a date or a number. `content` is the digest of the entity's document."""
    kind = coarse(entity.kind)
    if kind not in SEGMENTS:
        return None
    name = normalise(entity.label, kind)
    key = f"{SEGMENTS[kind]}/{slug(name)}"
    if entity.within:
        return f"{key}.{slug(normalise(entity.within, kind))}"
    # Documents name many Smiths, and many a "Council", so each is its own document's only.
    bare = kind == "person" and " " not in name and name != name.upper()
    titled = kind == "person" and goes_by_title(entity.label)
    generic = name in COMMON_BODIES or (kind == "other" and is_generic(name))
    return f"{key}.{content[:10]}" if bare or titled or generic else key


def former_keys(entities: Sequence[Entity], content: str) -> list[list[str]]:
    """For each entity of a document, the keys that earlier versions gave it and no other has."""
    if not any(entity.former_labels for entity in entities):
        return [[] for _ in entities]
    taken = {key_of(entity, content) for entity in entities}
    found = []
    for entity in entities:
        # All documents shared one "Supreme Court", so its key leads to none of them.
        names = {label: normalise(label) for label in entity.former_labels}
        labels = (k for k, name in names.items() if name in COMMON_BODIES or not is_generic(name))
        keys = {key_of(replace(entity, label=label, within=""), content) for label in labels}
        found.append(sorted(filter(None, keys - taken)))
        taken |= keys
    return found
