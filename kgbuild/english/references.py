"""The words that stand for something named elsewhere: pronouns and defined terms."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from kgbuild.english.names import normalise
from kgbuild.english.personal_names import goes_by_title
from kgbuild.records.analysis import LITERAL_KINDS, REFERENCE, Kind, Mention, Span, Term

_PERSONAL = frozenset("he she him his her i me my".split())
_OURS = frozenset("we us our".split())
_PRONOUNS = _PERSONAL | _OURS | {"it", "its", "they", "their"}
_PRONOUN = re.compile(
    r"\b(?=[himostuwHIMOSTUW])(?:I|(?!US|IT)(?i:"
    + "|".join(sorted(_PRONOUNS - {"i"}))
    + r"))\b(?![-.]\w)"
)
_FOR_THING = re.compile(r"\b(?i:its?|they|their|we|our|the (?:company|firm|group|band))\b")
_FOR_PERSON = re.compile(r"\b(?:(?i:s?he|hi[sm]|her|they|their|my)|I)\b")
# What contracts and filings call their parties.
_PARTY = re.compile(
    r"(?:(?:Administrative|Collateral|Surviving|Merger|Acquisition) )?"
    r"(?:Company|Registrant|Corporation|Partnership|Parent|Buyer|Purchaser|Acquir[eo]r|Seller"
    r"|Borrower|Lender|Agent|Guarantor|Issuer|Investor|Subsidiary|Sub|Executive|Employee"
    r"|Licens(?:or|ee)|Landlord|Tenant|Supplier|Customer|Plaintiff|Defendant)"
)
_OPENS_TERM = re.compile(r"\([^()]{0,60}[\"“'‘]\s?(?:[Tt]he )?\Z")
_CLOSES_TERM = re.compile(r"[,.]?\s?[\"”'’]")
# Between a name and its term: `, a Delaware corporation (the "`.
_UP_TO_TERM = re.compile(r"\.?(?:, an? (?:[\w-]+ ){1,5}?[a-z]+,?)?\s*\((?:[a-z ,]{0,30})[\"“'‘]")


def is_pronoun(words: str) -> bool:
    return words.casefold() in _PRONOUNS


def is_first_plural(words: str) -> bool:
    return words.casefold() in _OURS


def can_stand_for(words: str, kind: Kind) -> bool:
    if words.casefold() in _PERSONAL:
        return kind == "person"
    return kind not in LITERAL_KINDS and (kind, words.casefold()[:2]) != ("person", "it")


def kinds_pointed_at(words: str) -> tuple[Kind, ...]:
    """By a reference to the nearest such name. "We" and "the Company" mean one thing throughout."""
    if is_first_plural(words) or (words[0].isupper() and not is_pronoun(words)):
        return ()
    if words.casefold() in _PERSONAL:
        return ("person",)
    return ("organisation", "other") if words.casefold()[:2] == "it" else ("person", "organisation")


def is_defined_at(text: str, span: Span) -> bool:
    """As in `(the "Buyer")`."""
    closes = _CLOSES_TERM.match(text, span[1])
    return bool(closes and _OPENS_TERM.search(text, max(0, span[0] - 70), span[0]))


def defines(text: str, name: Span, term: Span) -> bool:
    """Whether the term's brackets follow this name, with no other party in between."""
    gap = text[name[1] : term[0]]
    return len(gap) < 100 and " of " not in gap and bool(_UP_TO_TERM.fullmatch(gap))


def add_references(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """Pronouns need no tagger, and a term that is a reference once is one throughout."""
    terms = {
        words
        for start, end, kind in mentions
        if _PARTY.fullmatch(words := text[start:end])
        or (kind == REFERENCE and is_defined_at(text, (start, end)) and not is_pronoun(words))
    }
    mentions = [m._replace(type=REFERENCE) if text[m[0] : m[1]] in terms else m for m in mentions]
    spans = [found.span() for found in _PRONOUN.finditer(text)]
    return sorted([*mentions, *(Mention(*span, REFERENCE) for span in free(spans, mentions))])


def free(spans: Iterable[Span], mentions: Sequence[Mention] | Sequence[Term]) -> Iterator[Span]:
    """Those that touch none of these mentions, which are in order and apart."""
    starts, ends = [m.start for m in mentions], [m.end for m in mentions]
    return (span for span in spans if bisect_right(ends, span[0]) >= bisect_left(starts, span[1]))


def reference_in(text: str, within: Span, kind: Kind, other: Span) -> Span | None:
    """The first words of a stretch that can stand for such an entity, outside the `other` name."""
    pattern = _FOR_PERSON if kind == "person" else _FOR_THING
    spans = (match.span() for match in pattern.finditer(text, *within))
    return next((span for span in spans if span[1] <= other[0] or span[0] >= other[1]), None)


def shortens(short: str, full: str) -> bool:
    """Whether a name's words are all in a longer one, or its capitals are that one's initials."""
    if goes_by_title(full):  # a bare "Crale" is not Mrs Crale
        return False
    few, many = (re.findall(r"\w+", name.casefold()) for name in (short, full))
    initials = iter(word[0] for word in many)
    spells = short.isupper() and all(letter in initials for letter in "".join(few))
    # "UN" is not the United Nations Security Council, as it leaves two words over.
    left = normalise(full).split()[len(many) - len(list(initials)) :]
    return set(few) <= set(many) or (spells and len(left) < 2)
