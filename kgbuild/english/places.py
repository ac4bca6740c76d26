"""What a place mention stands for: its country, or the town that the place after it picks out."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kgbuild.english.countries import ADJECTIVES, CONTINENTS, COUNTRIES, STATES
from kgbuild.english.names import tidy
from kgbuild.records.analysis import Mention

_COMMA = re.compile(r"\s?,\s+")
_DISTRICT = re.compile(r"D\.? ?C\.?|District of Columbia")
_LIST_END = re.compile(r",?\s+(?:and|or)\s+(?:the\s+)?", re.IGNORECASE)
_TOWN = r"(?:capital(?: city)?|city|town|port|village)"
_REGION = r"([A-Z][\w.]*\w(?: [A-Z]\w+)?)"
_DESCRIBED_AFTER = re.compile(
    rf",? \(?(?:(?:the |an? )?(?:{_REGION}(?:['’]s)? (?:largest )?{_TOWN}\b"
    rf"|(?:largest )?{_TOWN} (?:of|in) (?:the )?{_REGION})|in {_REGION}|(?<=\(){_REGION}\))"
)
_DESCRIBED_BEFORE = re.compile(
    rf"(?:{_REGION}(?:['’]s)? {_TOWN}(?:,| of)?|capital of (?:the )?{_REGION},) \Z"
)
_WITH_STATES = {"United States", "Canada", "Australia"}
_BRITISH = {"England", "Scotland", "Wales", "Northern Ireland"}


def place_label(name: str) -> str:
    """A country's usual name for its others ("U.S."), and the town alone for "Paris, Texas"."""
    return COUNTRIES.get(name.casefold()) or name.partition(", ")[0]


def surroundings(text: str, places: Sequence[Mention]) -> list[str]:
    """For each place mention, the place written after it to tell it from its namesakes, or ""."""
    names = [tidy(text[start:end]) for start, end, _ in places]
    gaps = [text[a.end : b.start] for a, b in zip(places, places[1:], strict=False)] + [""]
    commas = [bool(_COMMA.fullmatch(gap)) for gap in gaps]
    found = []
    for index, name in enumerate(names):
        town, _, written = name.partition(", ")
        if not written and commas[index]:
            written = names[index + 1]
            last = next((n for n in range(index, index + 3) if not commas[n]), None)
            listed = last is None or _LIST_END.fullmatch(gaps[last])
            if (listed and not is_region(written)) or (index and commas[index - 1] and listed):
                written = written if is_region(names[index - 1]) and is_region(written) else ""
        own_name = is_region(town) or town.casefold() in ADJECTIVES
        if _DISTRICT.fullmatch(written):
            written, own_name = "DC", False
        elif town != written and {town.casefold(), written.casefold()} <= STATES:
            # Two states alone are a town and its state, as in "Washington, Kentucky".
            after = gaps[index + (", " not in name)]
            around = (gaps[index - 1] if index else "", after)
            own_name = any(_COMMA.fullmatch(gap) or _LIST_END.fullmatch(gap) for gap in around)
        found.append("" if own_name or written.casefold() in ADJECTIVES else place_label(written))
    return _with_described(text, places, names, found)


def _with_described(
    text: str, places: Sequence[Mention], names: Sequence[str], written: Sequence[str]
) -> list[str]:
    """Puts "Paris, the French capital" in France, where the text has another Paris too."""
    regions: dict[str, set[str]] = defaultdict(set)
    for name, region in zip(names, written, strict=True):
        regions[place_label(name)] |= {region} - {""}
    found = list(written)
    for index, (start, end, _) in enumerate(places):
        if written[index] or not (others := regions[place_label(names[index])]):
            continue
        described = _DESCRIBED_AFTER.match(text, end) or _DESCRIBED_BEFORE.search(
            text, max(0, start - 50), start
        )
        words = described[described.lastindex or 0].removeprefix("The ") if described else ""
        region = ADJECTIVES.get(words.casefold()) or place_label(words)
        if region in others or all(_lie_apart(region, other) for other in others):
            found[index] = region
    return found


def _lie_apart(one: str, other: str) -> bool:
    pair = {one, other}
    if not all(map(is_region, pair)) or pair.intersection(CONTINENTS):
        return False
    in_a_state = pair & _WITH_STATES and any(name.casefold() in STATES for name in pair)
    return not (in_a_state or ("United Kingdom" in pair and pair & _BRITISH))


def is_region(name: str) -> bool:
    return name.casefold() in COUNTRIES or name.casefold() in STATES
