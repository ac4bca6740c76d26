"""Bodies that every country or company has: the Senate, the Ministry of Health, the board."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from kgbuild.english.countries import ADJECTIVES, CONTINENTS
from kgbuild.english.names import normalise, tidy
from kgbuild.english.places import is_region, place_label
from kgbuild.english.spelling import is_common
from kgbuild.records.analysis import Mention

# Capitalised, each of these stands for whichever body its document is about.
COMMON_BODIES = frozenset(
    "academy administration agency army assembly association authority bank board cabinet church "
    "club college commission committee company corporation council court crown department "
    "federation foundation government group house institute league ministry museum navy parliament "
    "party school senate society state union university".split()
)
_FIELD = (
    "(?:agriculture|commerce|communications?|culture|defen[cs]e|development|economy|education"
    "|energy|environment|finance|fisheries|food|foreign|health|housing|human services|industry"
    "|information|interior|justice|labou?r|planning|science|sports?|technology|tourism|trade"
    "|transport(?:ation)?|treasury|war|works|youth|[a-z]+ affairs|[a-z]+ resources)"
)
_FIELDS = rf"(?:(?:public|national|higher) )?{_FIELD}(?:,?(?: and| &)? {_FIELD})*"
_OPENING, _RECENT = 500, 2000  # characters
OF_A_STATE = re.compile(
    r"(?:(?:federal|national|state) )?(?:senate|parliament|congress|government|cabinet|legislature"
    r"|army|navy|air force|armed forces|coast guard|police|treasury|(?:central|reserve) bank"
    r"|house of (?:representatives|commons|assembly)|chamber of deputies|council of ministers"
    r"|(?:supreme|high|constitutional) court|court of appeals?|electoral commission"
    rf"|(?:ministry|department) (?:of|for) (?:the )?{_FIELDS}|{_FIELDS} (?:ministry|department))"
    r"|(?:national|legislative) assembly"
)
_OF_ANY_PLACE = re.compile(
    r"(?:city|town|county|borough|district|municipal) (?:council|court)|city hall|general assembly"
    r"|(?:police|fire) department|school board|board of education|chamber of commerce"
    r"|(?:superior|circuit|federal|crown) court|(?:central|finance|standing) committee|politburo"
    r"|ministry (?:of|for) (?:the )?[a-z]+ and [a-z]+"
)
_TASK = (
    "(?:audit|compensation|remuneration|nominating|nominations?|(?:corporate )?governance|risk"
    "|compliance|executive|special|advisory|steering|management|investment|human resources)"
)
_BOARD = r"board of (?:directors|trustees|managers)|(?:supervisory|management|advisory) board"
_BUSINESS = (
    "(?:automotive|commercial|consulting|consumer|corporate|digital|engineering|enterprise|finance"
    "|healthcare|imaging|industrial|international|legal|manufacturing|marketing|mobile|operations"
    "|products|research|retail|sales|services|software|solutions|systems|technology|wholesale)"
)
_INNER = re.compile(
    rf"(?:{_TASK}(?:,|,? and| &)? )*committees?(?: of the (?:{_BOARD}|board))?|{_BOARD}"
    r"|(?:executive )?board|board of governors"
    rf"|(?:{_BUSINESS}(?:,|,? and| &)? )+(?:division|segment|business unit)"
)
_NAMED_BOARD = (
    rf"(?i:(?:{_TASK}(?:,|,? and| &)? )+committee of the board(?: of directors)?|{_BOARD}"
    r"|(?:audit|compensation) committee)"
)
_BOARD_OF = re.compile(rf"{_NAMED_BOARD} of (?:the )?(?=[A-Z])")
_ITS_BOARD = re.compile(rf"['’]s? (?:{_NAMED_BOARD}|Board)$| (?i:board of (?:directors|trustees))$")
_BARE_BOARD = re.compile(rf" (?:{_NAMED_BOARD}|Board)$")
_COMMITTEE = re.compile(r"\sCommittees?\b")  # a tagger may take only the "Audit" before it
_POSSESSIVE = re.compile(r"(?:['’]s?)?\s")
_OF = re.compile(r"\sof\s(?:the\s)?")
_IN_OFFICE = re.compile(r" (?:[a-z]+ and )?(?:politician|senator|legislator|judge|civil servant)\b")
_WITH_THE = ("United ", "Netherlands", "Philippines", "Czech Republic", "Soviet Union", "Bahamas")


def is_generic(name: str) -> bool:
    """Whether a normalised name fits many bodies."""
    patterns = OF_A_STATE, _OF_ANY_PLACE, _INNER
    return name in COMMON_BODIES or any(pattern.fullmatch(name) for pattern in patterns)


def is_board(name: str) -> bool:
    """Whether a normalised name is that of some organisation's board, committee or division."""
    return bool(_INNER.fullmatch(name))


def companies_named(organisations: Iterable[str]) -> set[str]:
    """The normalised names and first words that "Board" may follow, as in "the Acme Board"."""
    names = {normalise(name) for name in organisations if not _BARE_BOARD.search(name)}
    words = {name.partition(" ")[0] for name in names}
    return names | {word for word in words if not (is_common(word) or _region(word))}


def company_of_board(text: str, mention: Mention, companies: Container[str]) -> Mention:
    """The "Acme" of "Acme's Board of Directors", or else the whole of the name."""
    start, end, _ = mention
    left_off = _COMMITTEE.match(text, end)
    if left_off and is_board(normalise(text[start : left_off.end()])):
        return mention._replace(end=left_off.end())
    if is_board(normalise(text[start:end])):
        return mention
    if opening := _BOARD_OF.match(text, start, end):
        return mention._replace(start=opening.end())
    ending = _ITS_BOARD.search(text, start, end)
    if not ending and (bare := _BARE_BOARD.search(text, start, end)):
        ending = bare if normalise(text[start : bare.start()]) in companies else None
    return mention._replace(end=ending.start()) if ending else mention


def is_in_mind(mentions: Iterable[Mention], at: int) -> bool:
    """Whether a document opens with this name, or had it a paragraph or two before."""
    return any(m.start < _OPENING or 0 < at - m.end < _RECENT for m in mentions)


def owned_names(
    text: str, bodies: Mapping[Mention, str], places: Mapping[Mention, str]
) -> dict[Mention, str]:
    """The name "Senate of Nigeria" for each "Senate" that the text shows to be Nigeria's."""
    generic = {m: name for m, name in bodies.items() if OF_A_STATE.fullmatch(normalise(name))}
    if not generic:
        return {}
    regions = {m: region for m, name in places.items() if (region := _region(name))}
    in_office = any(_IN_OFFICE.match(text, mention.end) for mention in regions)
    home = next(iter(regions.values())) if in_office and len({*regions.values()}) == 1 else ""
    before = {gap.end(): m for m in regions if (gap := _POSSESSIVE.match(text, m.end))}
    starts = {m.start: m for m in regions if is_region(places[m])}
    named = {parts: name for name in bodies.values() if (parts := _parts(name))}
    seen: dict[str, dict[str, list[Mention]]] = defaultdict(lambda: defaultdict(list))
    found = {}
    for mention, name in sorted(bodies.items()):
        if parts := _parts(name):
            seen[parts[0]][parts[1]].append(mention)
        if mention not in generic:
            continue
        body, gap = normalise(name), _OF.match(text, mention.end)
        if beside := before.get(mention.start) or (gap and starts.get(gap.end())):
            owner = regions[beside]
        else:
            owner = "" if len(seen[body]) > 1 else next(iter(seen[body]), home)
            if (
                owner != home
                and owner
                and not is_in_mind(reversed(seen[body][owner]), mention.start)
            ):
                continue
        if owner:
            seen[body][owner].append(mention)
            article = "the " * owner.startswith(_WITH_THE)
            found[mention] = named.get((body, owner), f"{name} of {article}{owner}")
    return found


def _region(name: str) -> str:
    region = ADJECTIVES.get(name.casefold()) or (place_label(name) if is_region(name) else "")
    return "" if region in CONTINENTS else region


def _parts(name: str) -> tuple[str, str] | None:
    """The body and the owner of "Nigerian Senate" or "Senate of Nigeria"."""
    words = tidy(re.sub(r"['’]s\b", "", name)).split()
    for cut in range(1, min(len(words), 8)):
        left, right = " ".join(words[:cut]), " ".join(words[cut:])
        for body, place in ((right, left), (left, re.sub("^of (?:the )?", "", right))):
            if (owner := _region(place)) and OF_A_STATE.fullmatch(normalise(body)):
                return normalise(body), owner
    return None
