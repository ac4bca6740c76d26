"""GraphML, for Gephi and NetworkX: a node for each entity and an edge for each fact."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import FORMAT_VERSION, Fact, Node, Value
from kgbuild.targets.escapes import to_json
from kgbuild.targets.rdf.model import statement_iri
from kgbuild.targets.settings import WriteSettings

_ATTRIBUTES = {
    "graph": ["kgbuild_format"],
    "node": ["label", "type", "aliases", "same_as", "value", "datatype", "exact"],
    "edge": "label predicate confidence support known origin qualifiers evidence exact".split()
    + ["conflict", "first_seen", "last_seen"],
}
_TYPES = {"kgbuild_format": "int", "confidence": "double", "support": "int"}
_TYPES |= {"known": "boolean", "conflict": "boolean"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings) -> None:
    stream.write(_encoded(_opening()))
    stream.writelines(graph.entities().in_parts(_entities))
    stream.writelines(graph.facts(settings.max_evidence).in_parts(partial(_facts, graph.base)))
    stream.write(b"</graph>\n</graphml>\n")


def _encoded(lines: Iterable[str]) -> bytes:
    return b"".join(f"{line}\n".encode() for line in lines)


def _opening() -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for element, names in _ATTRIBUTES.items():
        for name in names:
            attribute = f'attr.name="{name}" attr.type="{_TYPES.get(name, "string")}"'
            yield f'<key id="{element}_{name}" for="{element}" {attribute}/>'
    yield '<graph edgedefault="directed">'
    yield _data("graph", {"kgbuild_format": str(FORMAT_VERSION)})


def _entities(nodes: Iterable[Node]) -> bytes:
    return _encoded(map(_entity, nodes))


def _facts(base: str, facts: Iterable[Fact]) -> bytes:
    return _encoded(line for fact in facts for line in _fact(fact, base))


def _entity(node: Node) -> str:
    data = {"label": node.label, "type": node.type, "aliases": to_json(node.aliases)}
    return _node(node.iri, data | ({"same_as": to_json(node.same_as)} if node.same_as else {}))


def _fact(fact: Fact, base: str) -> Iterator[str]:
    iri, end = statement_iri(fact, base), fact.object
    if isinstance(end, Value):
        # Each fact has its own, or a year would be a hub that joins unrelated entities.
        target = f"{iri}#value"
        literal = {"value": end.value, "datatype": end.datatype}
        yield _node(target, {"label": end.label, "type": "Literal"} | literal)
    else:
        target = end.iri
    data = {
        "label": fact.predicate.label,
        "predicate": fact.predicate.iri,
        "confidence": repr(fact.confidence),
        "support": str(fact.support),
        "known": str(fact.known).lower(),
        "qualifiers": to_json([spell.to_json() for spell in fact.qualifiers]),
        "evidence": to_json([evidence.to_json() for evidence in fact.evidence]),
    } | ({"origin": fact.origin} if fact.origin else {})
    data |= {"conflict": "true"} if fact.conflict else {}
    if fact.first_seen and fact.last_seen:
        data |= {"first_seen": fact.first_seen, "last_seen": fact.last_seen}
    ends = f"source={quoteattr(fact.subject.iri)} target={quoteattr(target)}"
    yield f"<edge id={quoteattr(iri)} {ends}>{_data('edge', data)}</edge>"


def _node(iri: str, data: Mapping[str, str]) -> str:
    return f"<node id={quoteattr(iri)}>{_data('node', data)}</node>"


def _data(element: str, data: Mapping[str, str]) -> str:
    """XML has no way to write most control characters, so such a text is also kept as JSON."""
    if exact := {name: text for name, text in data.items() if _NOT_XML.search(text)}:
        shown = {name: _NOT_XML.sub("\ufffd", text) for name, text in exact.items()}
        data = {**data, **shown, "exact": to_json(exact)}
    line_ends = {"\r": "&#13;"}  # a parser would turn a bare one into a line feed
    return "".join(
        f'<data key="{element}_{name}">{escape(text, line_ends)}</data>'
        for name, text in data.items()
    )
