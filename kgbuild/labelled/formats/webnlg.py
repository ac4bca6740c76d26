"""WebNLG as CasRel prepared it: a tokenised text, and triples of strings with no offsets."""

import re
from collections.abc import Iterator

from pydantic import BaseModel

from kgbuild.labelled.formats.checks import Fault, Name, Notes, Text, at, parse, short
from kgbuild.labelled.formats.files import File
from kgbuild.records.analysis import Analysis, Entity

TYPE = "Entity"
_EXPECTED = 'An item is {"text": "...", "triple_list": [["subject", "relation", "object"]]}.'


class _Sentence(BaseModel):
    text: Text
    triple_list: list[tuple[Name, Name, Name]]


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    for item in file.items():
        with at(item.where):
            given = parse(_Sentence, item.value, _EXPECTED)
            triples = dict.fromkeys(given.triple_list)
            names = list(dict.fromkeys(name for s, _, o in triples for name in (s, o)))
            entities = tuple(_entity(given.text, name) for name in names)
        relations = tuple((names.index(s), p, names.index(o)) for s, p, o in triples)
        yield Analysis(item.name, given.text, entities, relations)


def _entity(text: str, name: str) -> Entity:
    spans = tuple(match.span() for match in re.finditer(rf"(?<!\S){re.escape(name)}(?!\S)", text))
    if not spans:
        raise Fault(
            f"{short(name)} is not in the text as whole tokens.\n"
            "Spell it as the text does, and put spaces between the text's tokens."
        )
    return Entity(TYPE, spans)
