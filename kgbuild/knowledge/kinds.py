"""Whether a node is a person, a place, an organisation or a work, from its classes or edges."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from kgbuild.english.graph_words import OBJECT_KINDS, PERSON, PLACE, SUBJECT_KINDS, kind_of_noun
from kgbuild.english.names import usual_kind


@lru_cache(maxsize=4096)
def kind_of_class(label: str) -> str | None:
    if (kind := usual_kind(label)) in (PERSON, PLACE):
        return kind
    return kind_of_noun(label)


def kind_of_node(
    classes: Iterable[str], outgoing: Iterable[str], incoming: Iterable[str]
) -> str | None:
    """Predicates are given by Wikidata id where they have one, and else by their words."""
    votes = Counter(filter(None, map(kind_of_class, classes)))
    if not votes:
        votes.update(filter(None, map(SUBJECT_KINDS.get, outgoing)))
        votes.update(filter(None, map(OBJECT_KINDS.get, incoming)))
    return max(sorted(votes), key=votes.__getitem__, default=None)
