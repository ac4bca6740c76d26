"""When a place's name or adjective means something other than the place on today's map."""

import re

from kgbuild.english.countries import ADJECTIVES, CONTINENTS, COUNTRIES
from kgbuild.english.pieces import is_piece
from kgbuild.records.analysis import Entity

_OF_A_LANGUAGE = re.compile(
    r"[ -](?:language|speak(?:er|ing)|word|name|term|phrase|spelling|dialect|grammar|alphabet"
    r"|letter|translation|writing|text|verb|noun|script|literature|prefix|suffix|root"
    r"|character|numeral|edition|myth|mythology|people)s?\b|:"
)
_BEFORE_A_LANGUAGE = re.compile(r"\b(?:[Ii]n|into|from|from the|speaks?|spoke) \Z")
_ENDS = re.compile(r"\s*[^\w\s-]| (?:and|or|as|by|is|was)\b")
_CAPITAL_PLURAL = re.compile(r" [A-Z][a-z]+s\b")
_OF_OLD = re.compile(r"\b(?:[Aa]ncient|[Cc]lassical|Roman) \Z")
_DESCRIBES_A_NAME = re.compile(r"(?: [a-z-]+){0,2}(?<! and)(?<! or) [A-Z]")
_OF_ANTIQUITY = re.compile(r"\bBCE?\b|\b(?:[Aa]ncient|antiquity|myth|mythology|goddess|deity)\b")
_OLD_NAMES = "Armenia China Cyprus Egypt Ethiopia Greece India Israel Libya Palestine Syria".split()
_AROUND = 500  # characters
# With no noun to describe, as in "Spanish and French are spoken".
_NO_NOUN = re.compile(
    r"(?:(?:,|,? and|,? or) [A-Z][a-z]+)*"
    r"(?:\s*[.;)(]|, [a-z]| (?:are|is|was|were|which|has|have|for|with|as|by|in|to)\b)"
)
_TAKES_A_NATIONALITY = re.compile(r"\b(?:[Tt]he|an?|is|was|are|were|be|became|being) \Z")
_LAND = re.compile(r"(?:continent|island) (?:in|on|of|off)\b")
_ADJECTIVE_ENDINGS = ("an", "ese", "ch", "ic", "i", "eek", "sh")


def is_language_or_people(text: str, entity: Entity) -> bool:
    """An adjective stands for its country, but not in "in French" or "French Canadians"."""
    others = sum(
        _names_a_language_or_people(text, start, end)
        for start, end in entity.mentions
        if text[start:end] != entity.label and text[start:end].endswith(_ADJECTIVE_ENDINGS)
    )
    return 2 * others >= max(len(entity.mentions), 1)


def is_no_state_of_today(text: str, entity: Entity) -> bool:
    """As in "ancient Egypt", or "Greek myth" where the text never says "Greece"."""
    before = [text[max(0, start - 12) : start] for start, _ in entity.mentions]
    if 2 * sum(bool(_OF_OLD.search(words)) for words in before) >= len(before):
        return True
    if 3 * sum(_is_no_nationality(text, *span) for span in entity.mentions) >= len(before):
        return True
    named = re.search(rf"{re.escape(entity.label)}\b", text)
    if not named and entity.label == "India" and re.search(r"\bAmerica|United States|U\.S\.", text):
        return True
    return not named and all(
        text[start:end].casefold() in ADJECTIVES
        and not (words.endswith((" a ", " an ")) or _DESCRIBES_A_NAME.match(text, end))
        for words, (start, end) in zip(before, entity.mentions, strict=True)
    )


def is_only_the_land(name: str, description: str) -> bool:
    """Whether a node that has a country's name is its continent or its island."""
    is_country = name.casefold() in COUNTRIES and name not in CONTINENTS
    return is_country and bool(_LAND.match(description))


def _is_no_nationality(text: str, start: int, end: int) -> bool:
    """An adjective for a language, an ethnic group or a people of antiquity."""
    if text[start:end].casefold() not in ADJECTIVES:
        return False
    if _names_a_language_or_people(text, start, end) or is_piece(text, start, end):
        return True
    if text.endswith(("ethnic ", "overseas ", "indigenous "), 0, start):
        return True
    is_old = ADJECTIVES[text[start:end].casefold()] in _OLD_NAMES
    if is_old and _OF_ANTIQUITY.search(text, max(0, start - _AROUND), end + _AROUND):
        return True
    is_people = text[end - 1] == "s" or _TAKES_A_NATIONALITY.search(text, max(0, start - 10), start)
    return not is_people and bool(_NO_NOUN.match(text, end))


def _names_a_language_or_people(text: str, start: int, end: int) -> bool:
    alone = _BEFORE_A_LANGUAGE.search(text, max(0, start - 10), start) and _ENDS.match(text, end)
    return bool(alone or _OF_A_LANGUAGE.match(text, end) or _CAPITAL_PLURAL.match(text, end))
