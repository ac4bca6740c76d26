"""Names that lie in pieces: "Vasquez, Marisol", "Tomas and Ilse Brenner", "Mary (née Baker)"."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import pairwise

from kgbuild.english.given_names import is_given_name, is_initial
from kgbuild.english.names import tidy
from kgbuild.english.personal_names import SURNAME, courtesy_title, given_name_first
from kgbuild.english.spelling import is_common
from kgbuild.records.analysis import Mention

_AND = re.compile(r",?\s+(?:and|&)\s+")
_COMMA = re.compile(r",\s+")
_IN_A_LIST = re.compile(r",\s+|,?\s+(?:and|or|&)\s+")
_OPENS = re.compile(r"(?:\A|[\n:;|•*(\t]|[.!?]\s|\s-\s)\s*\Z")
# What follows a name that is not the subject of a clause, as "John" is in "Unlike Smith, John won".
_NO_VERB = re.compile(r"[ \t]*(?:[.;:(|)\n\r]|\Z)| (?:in|of|at|as|on|and|from)\b")
_AROUND_NICKNAME = re.compile(r" (?:\(?[\"“‘']\w+[\"”’']\)?|\((?:n[ée]e )?[A-Z][a-z]+\)) ")
_FAMILY = re.compile(
    r"\b(?:(?:the|by) (?:brothers|sisters|siblings|twins)|couple|spouses|parents|born to"
    r"|husband[ -]and[ -]wife(?: team)?),?\s+\Z",
    re.IGNORECASE,
)
NEE = re.compile(r"\s*[,(]?\s*n[ée]e\s+")
_COUPLE = re.compile(r"(\w+)\s(?:and|&)\s(?=\w+(?:\s[\w.'’-]+){1,3}$)")
_ENDS_IN_AN_INITIAL = re.compile(r"(\w+) [A-Z]\.")
_NEXT_WORD = re.compile(r" ([A-Z][\w'’-]*[a-z])(?<!['’]s)\b")
_SUFFIX = re.compile(r",? (?:[JS]r\.?|[IVX]{2,})$")


def one_person_each(text: str, mention: Mention, taken: Container[int]) -> list[Mention]:
    """Parts "Tomas and Ilse Brenner", and gives "Dennis C." the surname that a tagger left off.

    `taken` has the starts of all mentions.
    """
    start, end, _ = mention
    if (couple := _COUPLE.match(text, start, end)) and is_given_name(couple[1]):
        return [mention._replace(end=couple.end(1)), mention._replace(start=couple.end())]
    cut = _ENDS_IN_AN_INITIAL.fullmatch(text, start, end)
    surname = cut and is_given_name(cut[1]) and end + 1 not in taken and _NEXT_WORD.match(text, end)
    if surname and not is_common(surname[1].casefold()):
        return [mention._replace(end=surname.end())]
    return [mention]


def join_pieces(text: str, people: Sequence[Mention]) -> list[Mention]:
    """One mention for "Vasquez, Marisol" or `Robert "Bob" Lane`, where a tagger found several."""
    words = [tidy(text[start:end]) for start, end, _ in people]
    turned = _surnames_first(text, people, words)
    joined: list[Mention] = []
    for index, mention in enumerate(people):
        if index - 1 in turned:
            mention = mention._replace(start=joined.pop().start)
        elif " " not in words[index]:
            for back, first in enumerate(reversed(joined[-2:]), 1):
                only_given = all(map(_is_given, text[first.start : first.end].split()))
                if only_given and _AROUND_NICKNAME.fullmatch(text, first.end, mention.start):
                    mention = mention._replace(start=first.start)
                    del joined[-back:]
                    break
        joined.append(mention)
    return joined


def _is_given(word: str) -> bool:
    return is_given_name(word) or is_initial(word)


def _surnames_first(text: str, people: Sequence[Mention], words: Sequence[str]) -> set[int]:
    """The mentions that are a surname, with its given names in the next."""
    gaps = [text[one.end : other.start] for one, other in pairwise(people)] + [""]
    holders = _holders(words)
    pairs = {}
    for index, (surname, given) in enumerate(pairwise(words)):
        written = f"{surname}, {given}"
        if gaps[index] != ", " or given_name_first(written) == written:
            continue
        known = all(map(_is_given, given.split()))
        own = {surname, given, f"{given} {surname}"}
        # Where the text has a Tom Smith and a John Poe, "Smith, John" is the two of them.
        others = any(holders[word] - own for word in (surname, given))
        if (known or " " not in given) and not (others or is_given_name(surname)):
            pairs[index] = known or (surname.isupper() and not given.isupper())
    found: set[int] = set()
    sure = set()
    for index, known in pairs.items():
        start, end = people[index].start, people[index + 1].end
        after_another = index and _IN_A_LIST.fullmatch(gaps[index - 1]) and index - 2 not in found
        before_another = _IN_A_LIST.fullmatch(gaps[index + 1]) and not (
            known and pairs.get(index + 2)
        )
        if after_another or before_another or index - 1 in found or courtesy_title(text, start):
            continue
        pair = words[index], words[index + 1]
        opens = _OPENS.search(text, max(0, start - 8), start)
        if (
            opens
            or pair in sure
            or index - 2 in found
            and known
            or known
            and _NO_VERB.match(text, end)
        ):
            found.add(index)
            sure.add(pair)
    return found


def _holders(names: Sequence[str]) -> dict[str, set[str]]:
    """For each word, the full names that start or end with it."""
    holders = defaultdict(set)
    for name in names:
        if len(words := name.split()) > 1 and not is_initial(words[-1]):
            holders[words[0]].add(name)
            holders[words[-1]].add(name)
    return holders


def completed_names(text: str, people: Mapping[Mention, str]) -> dict[Mention, str]:
    """The whole names of those who share a part with the person named beside them."""
    holders = _holders(list(people.values()))
    pairs = list(pairwise(sorted(people)))
    found: dict[Mention, str] = {}
    shared: dict[Mention, str] = {}
    for one, other in reversed(pairs):
        given, surname = people[one], ""
        if _AND.fullmatch(text, one.end, other.start):
            surname = _surname(people[other])
        elif _COMMA.fullmatch(text, one.end, other.start):
            surname = shared.get(other, "")
        if not surname or " " in given or courtesy_title(text, one.start):
            continue
        # "Lenin and Leon Trotsky" share nothing, so the word must be known as a given name.
        plain = is_given_name(given) or _FAMILY.search(text, max(0, one.start - 30), one.start)
        if plain and holders[given] <= {f"{given} {surname}"}:
            shared[one], found[one] = surname, f"{given} {surname}"
    for one, other in pairs:
        if " " not in people[other] and NEE.fullmatch(text, one.end, other.start):
            found[other] = f"{people[one].partition(' ')[0]} {people[other]}"
    return found


def _surname(name: str) -> str:
    words = _SUFFIX.sub("", name).split()[1:]
    while len(words) > 1 and _is_given(words[0]):
        del words[0]
    surname = " ".join(words)
    return surname if SURNAME.fullmatch(surname) else ""
