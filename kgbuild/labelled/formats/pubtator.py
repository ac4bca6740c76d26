"""PubTator, as in BioRED: mentions with concept ids, and undirected relations between those."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kgbuild.labelled.formats.checks import Fault, Ids, Notes, at, checked_span, short
from kgbuild.labelled.formats.files import File
from kgbuild.labelled.formats.linked import Marked, entity_of, name_key
from kgbuild.records.analysis import Analysis

OPENING = re.compile(r"\s*[^|\t\n]+\|t\|")
_OFFSET = re.compile(r"-?\d+")
_UNIDENTIFIED = ("", "-", "-1")
_MESH_LIST = re.compile(r"(?:[CD]\d+|-1)(?:\|(?:[CD]\d+|-1))+")
_EXPECTED = (
    "A document is ID|t|title and ID|a|abstract, then lines of tab-separated fields: ID, start,"
    " end, words, type and concept for a mention, or ID, relation, concept and concept."
)


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    documents: list[list[tuple[str, str]]] = []
    for where, line in file.lines():
        if OPENING.match(line):
            documents.append([])
        documents[-1].append((where, line))
    return map(_document, documents)


def _document(lines: list[tuple[str, str]]) -> Analysis:
    (_, title), *rest = lines
    name, _, text = title.split("|", 2)
    if rest and rest[0][1].startswith(f"{name}|a|"):
        text += " " + rest.pop(0)[1].split("|", 2)[2]
    mentions, links = [], []
    for where, line in rest:
        fields = [field.strip() for field in line.split("\t")]
        with at(where):
            if len(fields) < 4 or not all(fields[:3]):
                raise Fault(f"{short(line)} is neither a mention nor a relation.\n{_EXPECTED}")
            if fields[0] != name.strip():
                raise Fault(f"this line is for {fields[0]}, but follows {name}.\n{_EXPECTED}")
            if _OFFSET.fullmatch(fields[1]):
                mentions.append((_mention(text, fields), "".join(fields[5:6])))
            else:
                links.append((where, fields[1], fields[2:4]))
    related = {concept for _, _, ends in links for concept in ends}
    members = defaultdict(list)
    for mention, concepts in sorted(mentions):
        for concept in _concepts(concepts, related) or [(name_key(mention.words), mention.type)]:
            members[concept].append(mention)
    index = Ids({key: number for number, key in enumerate(members) if isinstance(key, str)})
    relations = set()
    for where, predicate, ends in links:
        with at(where):
            first, second = sorted(index[concept] for concept in ends)
        relations.add((first, predicate, second))
    entities = tuple(map(entity_of, members.values()))
    return Analysis(name.strip(), text, entities, tuple(sorted(relations)), undirected=True)


def _mention(text: str, fields: list[str]) -> Marked:
    if len(fields) < 5 or not fields[4] or not _OFFSET.fullmatch(fields[2]):
        raise Fault(f"this mention lacks its end or its type.\n{_EXPECTED}")
    span = checked_span(text, (int(fields[1]), int(fields[2])), fields[3])
    return Marked(span, fields[4], fields[3])


def _concepts(field: str, related: set[str]) -> list[str | tuple[str, str]]:
    concepts = []
    for concept in [field] if field in related else map(str.strip, field.split(",")):
        # BC5CDR lists MeSH ids with "|". BioRED has it inside ids, and relates a few lists whole.
        listed = _MESH_LIST.fullmatch(concept) and concept not in related
        concepts += concept.split("|") if listed else [concept]
    return [concept for concept in concepts if concept not in _UNIDENTIFIED]
