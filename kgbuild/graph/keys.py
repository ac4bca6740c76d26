"""An entity's IRI, less its base: from its name, its coarse kind and what a place is within."""

from kgbuild.english.names import coarse, normalise
from kgbuild.english.short_forms import COMMON_BODIES
from kgbuild.ontology.iris import slug
from kgbuild.records.analysis import Entity

_SEGMENTS = {"person": "person", "place": "place", "other": "thing"}


def key_of(entity: Entity, content: str) -> str | None:
    """None for a date or a number. `content` is the digest of the entity's document."""
    kind = coarse(entity.kind)
    if kind not in _SEGMENTS:
        return None
    name = normalise(entity.label, kind)
    key = f"{_SEGMENTS[kind]}/{slug(name)}"
    if entity.within:
        return f"{key}.{slug(normalise(entity.within, kind))}"
    # Documents name many Smiths, and many a "Council", so each is its own document's only.
    bare = kind == "person" and " " not in name and name != name.upper()
    return f"{key}.{content[:10]}" if bare or name in COMMON_BODIES else key
