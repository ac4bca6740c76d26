"""What the names of an input graph's classes and predicates say about its nodes."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from kgbuild.english.names import usual_kind
from kgbuild.english.spelling import words_of

PERSON, PLACE, ORGANIZATION, WORK = "person", "place", "organization", "work"

_CLASS_NOUNS = {
    PERSON: "person human people q5 actor author scientist politician employee",
    PLACE: "place location city town village municipality commune country state region province "
    "county district capital settlement island river lake sea mountain continent territory "
    "borough republic prefecture metropolis",
    ORGANIZATION: "org organization organisation company corporation business enterprise "
    "university college school institute institution party club team band agency bank airline",
    WORK: "work film movie series book novel album song game episode",
}
_NOUNS = {noun: kind for kind, nouns in _CLASS_NOUNS.items() for noun in nouns.split()}

# The predicates, by Wikidata id or by words, whose ends are nearly always of one kind.
_SUBJECTS = {
    PERSON: "P19 P20 P21 P22 P25 P26 P27 P39 P40 P54 P69 P102 P103 P106 P108 P119 P413 P509 P551 "
    "P569 P570 P1303 P1412 place_of_birth birth_place born_in date_of_birth birth_date spouse "
    "works_for works_at employer educated_at occupation",
    PLACE: "P36 P47 P150 P190 P206 P421 P530 P1376 capital capital_of shares_border_with",
    ORGANIZATION: "P159 P169 P355 P452 P749 P1454 headquarters_location headquartered_in",
    WORK: "P50 P57 P58 P86 P161 P162 P175 P272 P364 P400 P449 P495 P577 P840 P915 director",
}
_OBJECTS = {
    PERSON: "P22 P25 P26 P40 P50 P57 P58 P86 P161 P162 P169 spouse director author",
    PLACE: "P17 P19 P20 P27 P30 P36 P47 P131 P150 P159 P190 P495 P530 P551 P740 P840 P915 P937 "
    "P1376 place_of_birth birth_place born_in country capital capital_of headquartered_in",
    ORGANIZATION: "P54 P69 P102 P108 P264 P272 P355 P449 P749 works_for works_at employer",
}
_SUBJECT_KINDS, _OBJECT_KINDS = (
    {name.replace("_", " "): kind for kind, names in ends.items() for name in names.split()}
    for ends in (_SUBJECTS, _OBJECTS)
)
WITHIN = re.compile(
    r"P17|P131|P361|P1376|P706|P30|.*\b(in|within|country|state|region|county|province|part of"
    r"|capital of|broader|located|location|contained)\b.*"
)
COUNTRY = ("P17", "P1001", "country")
GIVES_CLASS = ("P31", "instance of", "is a", "类别")
CATCH_ALL_TYPES = ("thing", "misc", "other", "entity", "product")


@lru_cache(maxsize=4096)
def kind_of_class(label: str) -> str | None:
    """By its head noun: "city of Japan" is a place, and "city council" is not."""
    if (kind := usual_kind(label)) in (PERSON, PLACE):
        return kind
    phrase = re.split(r" (?:of|in|with)\b", words_of(label))[0]
    return _NOUNS.get(phrase.rpartition(" ")[2])


def kind_of_node(
    classes: Iterable[str], outgoing: Iterable[str], incoming: Iterable[str]
) -> str | None:
    """Predicates are given by Wikidata id where they have one, and else by their words."""
    votes = Counter(filter(None, map(kind_of_class, classes)))
    if not votes:
        votes.update(filter(None, map(_SUBJECT_KINDS.get, outgoing)))
        votes.update(filter(None, map(_OBJECT_KINDS.get, incoming)))
    return max(sorted(votes), key=votes.__getitem__, default=None)
