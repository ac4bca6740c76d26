"""When a node that bears an entity's name may still be something else."""

from kgbuild.english.aliases import is_known_body
from kgbuild.english.given_names import is_given_name
from kgbuild.english.graph_words import ORGANIZATION, PERSON, PLACE, WORK, kind_of_class
from kgbuild.english.spelling import SHORT_NAME, is_common, is_symbol, key_of, letters, words_of
from kgbuild.knowledge.index import Name, Profile

WELL_KNOWN, FAMOUS = 10, 100  # edges


def type_fit(entity_type: str, profile: Profile) -> float | None:
    """None where the types rule the node out, and below zero where they make it doubtful."""
    if words_of(entity_type) in map(words_of, profile.classes):
        return 1.5
    seen, held = kind_of_class(entity_type), profile.kind
    if held is None:
        return 0.5
    if seen == held or (seen is None and held == WORK):
        return 1.5
    if seen is None or {seen, held} == {PLACE, ORGANIZATION}:
        return 0.0 if held == ORGANIZATION or profile.is_term else -0.5
    return None


def is_doubtful(written: str, name: Name, profile: Profile, capitals_matter: bool) -> bool:
    """In any graph."""
    key = key_of(written)
    if profile.scope:
        return True
    if profile.is_term:
        case_matters = is_common(key) or len(key) <= SHORT_NAME
        return case_matters and letters(written) != letters(name.spelling)
    if written.islower() and not name.spelling.islower():
        return bool(profile.kind) or capitals_matter
    if " " in key:
        return False
    if profile.kind == PERSON:
        return not name.is_label
    return is_common(key) and not is_symbol(written) and capitals_matter


def is_stray(entity_type: str, written: str, name: Name, profile: Profile) -> bool:
    """A common word that is some node's alias ("Navy"), or a name that spells a plain noun."""
    lies_somewhere = not profile.kind and any(verb.role == "P17" for verb, _ in profile.edges)
    if lies_somewhere and kind_of_class(entity_type) == PERSON:
        return True  # a town that is named after them
    is_mixed = not (written.isupper() or written.istitle() or written.islower())
    if is_mixed and len(written) <= SHORT_NAME and letters(written) != letters(name.spelling):
        return True  # pH is not PH
    if not name.is_label and is_common(key_of(written)):
        return not is_symbol(written)
    is_proper = " " in written or kind_of_class(entity_type) is not None
    return is_proper and written.istitle() and name.spelling.islower()


def may_be_a_namesake(entity_type: str, written: str, name: Name, profile: Profile) -> bool:
    """In a graph of everything, a short name is often borne by something else that it lacks."""
    seen = kind_of_class(entity_type)
    if seen == PERSON and profile.kind is None:
        return True  # a ship, a prize or a given name: people have edges that mark them as such
    if profile.kind == WORK:
        return True  # a novel, its film and its series share a title
    if " " in key_of(written):
        return not name.is_label and profile.kind == PLACE and profile.degree < WELL_KNOWN
    if profile.kind == PERSON:  # Aristotle has no other name, but Paul is seldom the apostle
        return seen != PERSON or not name.is_label or is_given_name(written)
    if seen == profile.kind == ORGANIZATION and is_known_body(written):
        return False
    if name.is_label:  # GUAM is a union of states, and Guam an island
        is_a_firm = profile.kind == ORGANIZATION and seen != ORGANIZATION  # Amazon, the warrior
        shouted = written.isupper() and not name.spelling.isupper()
        return profile.degree < WELL_KNOWN or shouted or is_a_firm
    return not (profile.degree >= FAMOUS and is_symbol(written) and profile.kind == PLACE)
