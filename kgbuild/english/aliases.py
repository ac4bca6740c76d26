"""Other ways to write a name, by the lists with which the merge joins entities."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from kgbuild.english import gazetteer
from kgbuild.english.bodies import is_generic
from kgbuild.english.countries import COUNTRIES
from kgbuild.english.legal_forms import without_registrars_tag
from kgbuild.english.name_parts import KNOWN_BODIES, PATTERNS, REPLACEMENTS, REWORDINGS
from kgbuild.english.spelling import is_common

_LETTERS = str.maketrans(
    {**REPLACEMENTS, **dict.fromkeys(".'’"), **dict.fromkeys("-‐‑–,", " ")}
    | dict.fromkeys(map(chr, range(0x300, 0x370)))
)
_NOT_LATIN = re.compile("[^\x00-\u036f\u1e00-\u206f]")  # there a mark can make another letter
_LEGAL_FORM, _DESCRIPTION = re.compile(PATTERNS["legal_form"]), re.compile(PATTERNS["description"])
_REWORDABLE = re.compile("|".join(REWORDINGS))
_OF_A_NATION = ("national ", "federal ", "royal ", "republican ", "supreme ", "peoples ")
_OWNED = (
    re.compile(f"(?P<owner>.+?) (?P<body>{PATTERNS['state_body']})"),
    re.compile(f"(?P<body>{PATTERNS['state_body']}) of (?:the )?(?P<owner>.+)"),
)


def plain(name: str) -> str:
    """Equal for "Saint-Étienne" and "St. Etienne", as the macro of this name is in the merge."""
    if name.isascii() or not _NOT_LATIN.search(name):
        name = unicodedata.normalize("NFD", name)
    words = " ".join(name.lower().translate(_LETTERS).split()).removeprefix("the ")
    return f"st {words[6:]}" if words.startswith("saint ") else words


def bare(name: str) -> str:
    """A plain name in one wording and with no legal form: "WALT DISNEY CO/" is "walt disney"."""
    words = plain(without_registrars_tag(name))
    if " " not in words:
        return words
    words = _LEGAL_FORM.sub("", words)
    for old, new in REWORDINGS.items() if _REWORDABLE.search(words) else ():
        words = re.sub(old, new, words)
    return words


def is_of_any_country(name: str) -> bool:
    """As "Senate", "Communist Party" and "National Museum" are."""
    words = plain(name)
    is_national = words.startswith(_OF_A_NATION) and all(map(is_common, words.split()[1:]))
    return is_national or is_generic(words) or bool(re.match(PATTERNS["national_body"], words))


def is_trade_name(short: str, full: str) -> bool:
    """As "Orvane" is of "Orvane Holdings, Inc."."""
    return bare(short) == _DESCRIPTION.sub("", bare(full))


def is_known_body(name: str) -> bool:
    return name in KNOWN_BODIES


def other_names(name: str, kind: str) -> Iterator[str]:
    """What else any reader knows this place or organisation as."""
    key = plain(name)
    if kind == "place":
        yield from (other for other in _places().get(key, ()) if not other.isupper())
    elif kind == "organisation":
        if name.isupper() or len(key) > 4:  # "Who" is not the WHO
            yield from _bodies().get(bare(name), ())
        for owned in filter(None, (pattern.fullmatch(key) for pattern in _OWNED)):
            if owner := _owners().get(owned["owner"]):
                body = owned["body"].title()
                yield from (f"{body} of {owner}", f"{body} of the {owner}", f"{owner} {body}")


@cache
def _places() -> dict[str, list[str]]:
    """Each name of a place with all of them, the usual one first."""
    groups: dict[str, list[str]] = {}
    written = {other.title(): usual for other, usual in COUNTRIES.items() if len(other) > 8}
    for other, usual in (written | gazetteer.USUAL_NAMES).items():
        groups.setdefault(usual, [usual]).append(other)
    del groups["United States"][groups["United States"].index("America")]  # also two continents
    return {plain(name): names for names in groups.values() for name in names}


@cache
def _bodies() -> dict[str, tuple[str, str]]:
    return {
        bare(name): (full, short) for short, full in KNOWN_BODIES.items() for name in (short, full)
    }


@cache
def _owners() -> dict[str, str]:
    return {plain(written): owner for written, owner in gazetteer.OWNERS.items()}
