"""An entity's IRI, less its base: from its name, its coarse kind and a place's qualifier."""

from kgbuild.english.names import kind_of, normalise
from kgbuild.english.short_forms import COMMON_BODIES
from kgbuild.ontology.iris import slug
from kgbuild.records.analysis import Named

_SEGMENTS = {"person": "person", "place": "place", "other": "thing"}


def key_of(entity: Named, content: str) -> str | None:
    """None for a date or a number. `content` is the digest of the entity's document."""
    kind = kind_of(entity.type)
    if kind not in _SEGMENTS:
        return None
    name = normalise(entity.label, kind)
    key = f"{_SEGMENTS[kind]}/{slug(name)}"
    if entity.qualifier:
        return f"{key}.{slug(normalise(entity.qualifier, kind))}"
    # Documents name many Smiths, and many a "Council", so each is its own document's only.
    bare = kind == "person" and " " not in name and name != name.upper()
    return f"{key}.{content[:10]}" if bare or name in COMMON_BODIES else key
