"""When two names are the same name."""

import re
import unicodedata
from functools import lru_cache

from kgbuild.records.analysis import Kind

_KIND_NAMES: dict[Kind, str] = {
    "person": "person per people human",
    "organisation": "organization organisation org company",
    "place": "place loc location gpe fac city country",
    "date": "date time",
    "number": "number num cardinal money percent quantity",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}
THINGS = "thing misc product event work_of_art law language norp".split()  # types, in tag sets
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_WRAPPED_HYPHEN = re.compile(r"(?<=\w)-[ \t]*[\r\n]\s*")
_PLAIN = str.maketrans("’‘ʼ‐‑–—", "'''----")
_LEGAL_FORM = re.compile(
    r"(?:(?: &| and)?,? (?:inc|incorporated|corp|corporation|co|ltd|limited|llc|llp|lp|plc|gmbh"
    r"|ag|sa|nv|bv|asa|ab|oy|oyj|spa|pty|pte|srl|sarl))+$"
)
_ABBREVIATION_STOP = re.compile(r"(?<=[^\W\d])\.(?=[^\W\d](?:\.|$| )| |,|$)")
_TITLE = re.compile(
    r"^(?:(?:mr|mrs|ms|miss|dr|prof|professor|sir|dame|rev|senator|president|general)\.? )+",
    re.IGNORECASE,
)


def usual_kind(entity_type: str) -> Kind:
    """What a type's name means in the usual tag sets, for a type that no ontology describes."""
    return _KINDS.get(entity_type.casefold(), "other")


def coarse(kind: Kind) -> Kind:
    """Taggers confuse firms with their products, so one name is one entity across the two."""
    return "other" if kind == "organisation" else kind


def without_title(name: str) -> str:
    return _TITLE.sub("", name)


@lru_cache(maxsize=16_384)
def tidy(name: str) -> str:
    """A name as a label: on one line, composed, with no invisible characters."""
    name = _WRAPPED_HYPHEN.sub("-", name.translate(_INVISIBLE))
    return " ".join(unicodedata.normalize("NFC", name).split())


@lru_cache(maxsize=65_536)
def normalise(name: str, kind: Kind = "other") -> str:
    """Equal for names that differ in case, spacing, full stops, "the" or a company's legal form."""
    name = unicodedata.normalize("NFKC", tidy(name)).casefold().translate(_PLAIN)
    if kind == "person":
        name = re.sub(r"(?<=\b\w)\. (?=\w\.)", ".", name)  # J. R. R. is J.R.R.
    plain = _ABBREVIATION_STOP.sub("", name).removeprefix("the ")
    return (_LEGAL_FORM.sub("", plain) if coarse(kind) == "other" else plain) or name
