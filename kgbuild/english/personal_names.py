"""A person's name without what is written around it: titles, honours and nicknames."""

import re
from collections.abc import Container, Mapping

from kgbuild.english.given_names import MEN, WOMEN, is_initial, sex_of
from kgbuild.english.names import without_title
from kgbuild.records.analysis import Mention

# These tell a man from a woman of the same surname.
COURTESY = {"Mr": MEN} | dict.fromkeys(["Mrs", "Ms", "Miss", "Mme"], WOMEN)
OF_A_WIFE = ("Mrs", "Mme")
_COURTESY = re.compile(r"(Mrs?|MRS?|Ms|Miss|Mme)\.?\s")
_COURTESY_BEFORE = re.compile(r"\b(Mrs?|MRS?|Ms|Miss|Mme)\.?\s{1,3}\Z")
# The one name of "Mr and Mrs John Smith" is his.
_BOTH = re.compile(r"\bMr\.? (?:and|&) (?:Mrs\.?\s)?\Z")
_OFFICE = re.compile(
    r"(?:(?:former|acting|deputy|vice|prime|chief|foreign|first|the|rt|right)\.?[ -])*"
    r"(?:president|minister|chancellor|premier|governor|gov|senator|sen|rep|representative|mayor"
    r"|congress(?:wo)?man|council(?:l?or|man|woman)|ambassador|secretary|chair(?:wo)?man|ceo|mme|mx"
    r"|hon|honou?rable|reverend|fr|lt|col|maj|capt|sgt|adm|cmdr|brig|bharat ratna"
    r"|padma (?:shri|bhushan|vibhushan))\.? ",
    re.IGNORECASE,
)
# Before one word, each of these may be half of a name, as in "Captain America" or "Justice Smith".
_RANK = re.compile(
    r"(?:(?:lieutenant|major|brigadier|rear|vice|chief|attorney|field|air|staff)[ -])*"
    r"(?:general|gen|colonel|captain|lieutenant|sergeant|admiral|commander|(?<= )marshal|judge"
    r"|justice|doctor|inspector|detective|father|sister|pastor|rabbi|imam|archbishop|bishop"
    r"|cardinal|coach|shri|smt)\.? ",
    re.IGNORECASE,
)
_RULER = re.compile(r"(?:King|Queen|Pope|Emperor|Empress|Tsar) (?=\w.* [IVX]+$)")
_HONOURS = re.compile(
    r"(?:,? (?:Ph\.? ?D|M\.D|J\.D|Esq|MBA|CPA|CFA|[OMCK]BE|DBE|FRS|[QK]C|MP)\.?|, (?:MD|JD)"
    r"|(?:,| [-–—]) C[A-Z]O)+$"
)
_ASIDE = re.compile(r" (?:[\"“‘'][^\"“”]+[\"”’']|\([^()]+\))(?= \w)|,? \(?n[ée]e .*")
_NICKNAME = re.compile(r" \(?[\"“‘'(](\w+)[\"”’')]\)? ")
_PARTICLES = r"(?i:(?:van|von|de[lnr]?|d[aiu]|della|dos|l[ae]|te[nr]|al|el|bin) )*"
SURNAME = re.compile(rf"{_PARTICLES}[^\W\d_][\w'’-]+")
_NO_GIVEN_NAME = re.compile(
    r"[JS]n?r\.?|[IVX]{2,}|Prince(?:ss)?|Duke|Duchess|Earl|Count(?:ess)?|Baron(?:ess)?|Lord|Lady"
    r"|King|Queen|Viscount|Inc\.?"
)


def personal_names(people: Mapping[Mention, str]) -> dict[Mention, str]:
    """Ann Lee, for "Judge Ann Lee, Ph.D." or "LEE, Ann"."""
    bare = {_bare(name, ()) for name in set(people.values())}
    surnames = {name.rpartition(" ")[2] for name in bare if " " in name and not _RANK.match(name)}
    return {mention: _bare(name, surnames) for mention, name in people.items()}


def _bare(written: str, surnames: Container[str]) -> str:
    name = without_title(written)
    while title := _OFFICE.match(name) or _RULER.match(name) or _RANK.match(name):
        rest = name[title.end() :]
        whole = title.re is _RANK and " " not in rest and rest not in surnames
        if whole or not rest[:1].isupper():
            break
        name = without_title(rest)
    for extra in (_HONOURS, _ASIDE):
        if " " in (shorter := extra.sub("", name)):
            name = shorter
    return given_name_first(name)


def given_name_first(name: str) -> str:
    surname, _, given = name.partition(", ")
    words = given.split()
    plain = all(w[0].isupper() and (is_initial(w) or SURNAME.fullmatch(w)) for w in words)
    if not (plain and 0 < len(words) < 4 and SURNAME.fullmatch(surname)):
        return name
    if any(map(_NO_GIVEN_NAME.fullmatch, words)) or _HONOURS.search(name):
        return name
    return f"{given} {surname.title() if surname.isupper() and not given.isupper() else surname}"


def familiar_name(written: str) -> str | None:
    """Bob Lane, for `Robert "Bob" Lane`."""
    nickname = _NICKNAME.search(written)
    return nickname and f"{nickname[1]} {written[nickname.end() :]}"


def courtesy_title(text: str, start: int) -> str:
    """The "Mr" or "Mrs" of the name that starts here, whether a tagger took it along or not."""
    title = _COURTESY.match(text, start) or _COURTESY_BEFORE.search(text, max(0, start - 8), start)
    return title[1].capitalize() if title else ""


def telling_titles(text: str, people: Mapping[Mention, str]) -> dict[Mention, str]:
    """The titles of those who are named by a surname alone, or as "Mrs John Smith" is."""
    titles = {mention: courtesy_title(text, mention.start) for mention in people}
    men = {people[mention] for mention, title in titles.items() if title == "Mr"}
    found = {}
    for mention, name in people.items():
        given, _, surname = name.partition(" ")
        his = titles[mention] == "Mrs" and (name in men or sex_of(given) == MEN)
        both = _BOTH.search(text, max(0, mention.start - 16), mention.start)
        if name and titles[mention] and (his or not surname):
            found[mention] = "Mr" if both else titles[mention]
    return {m: title for m, title in found.items() if title == "Mrs" or " " not in people[m]}


def goes_by_title(label: str) -> bool:
    """As "Mrs Crale" does, whose own name the text never gives."""
    return bool(_COURTESY.match(label))
