"""Firms are appointed too, so a tagger may take somebody who is given a post for one."""

import re
from collections.abc import Sequence

from kgbuild.english.given_names import is_given_name
from kgbuild.english.names import normalise
from kgbuild.records.analysis import ROLE, Kinds, Mention

_NAME = re.compile(r"([^\W\d_]+)(?: [A-Z]\.)? [^\W\d_][\w'’-]+")
_AS = re.compile(r"\s+(?:as|to be)\s+(?:(?:our|its|the)\s+)?(?:new\s+)?")


def as_people(text: str, mentions: Sequence[Mention], kinds: Kinds) -> list[Mention]:
    """A given name and a surname, followed by "as" and a role, are a person's."""
    person = next((name for name in kinds if kinds[name] == "person"), None)
    roles = {mention.start for mention in mentions if mention.type == ROLE}

    def holds_a_post(mention: Mention) -> bool:
        name, link = _NAME.fullmatch(text, *mention[:2]), _AS.match(text, mention.end)
        if not (name and link and link.end() in roles):
            return False
        has_legal_form = len(normalise(name[0]).split()) < len(name[0].split())
        return is_given_name(name[1]) and not has_legal_form

    return [
        m._replace(type=person)
        if person and kinds.get(m.type) == "organisation" and holds_a_post(m)
        else m
        for m in mentions
    ]
