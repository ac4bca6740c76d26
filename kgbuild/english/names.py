"""When two names are the same name."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Kind = Literal["person", "place", "date", "number", "other"]

_KIND_NAMES: dict[Kind, str] = {
    "person": "person per people human",
    "place": "place loc location gpe fac city country",
    "date": "date time",
    "number": "number num cardinal money percent quantity",
}
_KINDS = {name: kind for kind, names in _KIND_NAMES.items() for name in names.split()}
ORGANISATIONS = ("organization", "organisation", "org", "company")  # the usual names of the type
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_WRAPPED_HYPHEN = re.compile(r"(?<=\w)-[ \t]*[\r\n]\s*")
_PLAIN = str.maketrans("’‘ʼ‐‑–—", "'''----")
_LEGAL_FORM = re.compile(
    r"(?:(?: &| and)?,? (?:inc|incorporated|corp|corporation|co|ltd|limited|llc|llp|lp|plc|gmbh"
    r"|ag|sa|nv|bv|asa|ab|oy|oyj|spa|pty|pte|srl|sarl))+$"
)
_ABBREVIATION_STOP = re.compile(r"(?<=[^\W\d])\.(?=[^\W\d](?:\.|$| )| |,|$)")


def kind_of(entity_type: str) -> Kind:
    """The coarse kind that a type's name stands for, in the usual tag sets."""
    return _KINDS.get(entity_type.casefold(), "other")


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
    return (_LEGAL_FORM.sub("", plain) if kind == "other" else plain) or name
