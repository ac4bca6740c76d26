"""A company's legal form, and when a text uses it to tell two companies of one name apart."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from kgbuild.english.names import normalise
from kgbuild.records.analysis import Mention

# A loose writer swaps the forms of one line, but not those of two. "Co." goes with any.
_FAMILIES = """inc corp llc lp llp; ltd plc pte pty; gmbh ag; sa sas sarl; nv bv; spa srl;
    asa; ab; oy oyj"""
_FAMILY = {form: n for n, forms in enumerate(_FAMILIES.split(";")) for form in forms.split()}
IN_FULL = {"incorporated": "inc", "corporation": "corp", "limited": "ltd"}
FORMS = (*_FAMILY, *IN_FULL)
_PARTY_OF = re.compile(r"(?<=\b[Tt]he\s)(?:Company|Registrant)\s+of\s+")
_NEAR = 3  # sentences
# EDGAR's list of filers has "WALT DISNEY CO/" and "ORVANE INC /DE/".
_REGISTRARS_TAG = re.compile(r"(?i:\b(?:inc|corp|co|ltd|llc|lp|plc)\.?)( ?[/\\][A-Z]{0,3}[/\\]?)$")


def without_registrars_tag(name: str) -> str:
    tag = _REGISTRARS_TAG.search(name)
    return name[: tag.start(1)] if tag else name


def without_party(text: str, mention: Mention) -> Mention:
    """In "the purchase by the Company of Orvane Inc.", the name is only its last two words."""
    party = _PARTY_OF.match(text, mention.start, mention.end)
    is_whole = party and legal_form(text[party.end() : mention.end])
    return mention._replace(start=party.end()) if party and is_whole else mention


def legal_form(name: str) -> str:
    """ "ltd" for "Orvane Ltd." or "Orvane Limited", and "" for a name with none."""
    last = name.casefold().replace(".", "").partition(" ")[2].rpartition(" ")[2]
    return IN_FULL.get(last, last) if last in FORMS else ""


def telling_forms(companies: Mapping[Mention, str], starts: Sequence[int]) -> dict[Mention, str]:
    """The form of each mention of a name that has two holders. A bare name means the first."""
    by_name: dict[str, dict[Mention, str]] = defaultdict(dict)
    for mention, name in sorted(companies.items()):
        by_name[normalise(name)][mention] = legal_form(name)
    found: dict[Mention, str] = {}
    for forms in by_name.values():
        sentences = defaultdict(set)
        for mention, form in forms.items():
            if form:
                sentences[form].add(bisect_right(starts, mention.start))
        if any(_told_apart(*pair) for pair in combinations(sentences.items(), 2)):
            found |= {mention: form or next(iter(sentences)) for mention, form in forms.items()}
    return found


def _told_apart(one: tuple[str, set[int]], other: tuple[str, set[int]]) -> bool:
    """Each is a form and the numbers of its sentences. One use, far from the other, is a slip."""
    (form, here), (other_form, there) = one, other
    if _FAMILY[form] == _FAMILY[other_form]:
        return bool(here & there)
    near = any(number + step in there for number in here for step in range(-_NEAR, _NEAR + 1))
    return near or min(len(here), len(there)) > 1
