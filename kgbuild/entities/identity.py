"""An entity's IRI, less its base: from its name, its coarse kind and a place's qualifier."""

from kgbuild.names import kind_of, normalise, slug
from kgbuild.records import Named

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
    # Documents name many Smiths, so a lone surname is an entity of its own document only.
    bare = kind == "person" and " " not in name and name != name.upper()
    return f"{key}.{content[:10]}" if bare else key
