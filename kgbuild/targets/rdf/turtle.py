"""Turtle and TriG, laid out for a person to read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import FORMAT_VERSION, Predicate, Value
from kgbuild.targets.escapes import to_json
from kgbuild.targets.rdf import model
from kgbuild.targets.rdf.prefixes import prefixes_for, shortener
from kgbuild.targets.settings import WriteSettings

_INDENT = "    "


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings, named: bool = False) -> None:
    prefixes = prefixes_for(graph, settings)
    declared = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in prefixes.items())
    opening, closing = (f"\n<{graph.base}graph> {{\n", "\n}\n") if named else ("", "")
    stream.write(f"# kgbuild format {FORMAT_VERSION}\n{declared}{opening}".encode())
    stream.writelines(model.describe(graph, settings, partial(_part, graph.predicates(), prefixes)))
    stream.write(closing.encode())


def _part(
    predicates: Sequence[Predicate],
    prefixes: dict[str, str],
    descriptions: Iterable[model.Description],
) -> bytes:
    return b"".join(map(str.encode, _Turtle(predicates, prefixes).body(descriptions)))


class _Turtle:
    def __init__(self, predicates: Sequence[Predicate], prefixes: dict[str, str]) -> None:
        self._name = shortener(prefixes, "<{}>")
        self._comments = {
            predicate.iri: "  # " + re.sub(r"[\s\x00-\x1f]+", " ", predicate.label).strip()
            for predicate in predicates
            if predicate.iri != model.TYPE
        }
        self._spell: dict[type, Any] = {
            model.Iri: self._name,
            str: to_json,
            int: str,
            bool: {True: "true", False: "false"}.get,
            Decimal: "{:f}".format,
            Value: lambda value: f"{to_json(value.value)}^^{self._name(value.datatype)}",
            list: self._blank_node,
        }

    def body(self, descriptions: Iterable[model.Description]) -> Iterator[str]:
        after_one_liner = False
        for subject, properties in descriptions:
            lines = self._pairs(properties)
            ends = [" ;"] * (len(lines) - 1) + [" ."]
            text = f"\n{_INDENT}".join(
                [
                    f"{line}{end}{self._comments.get(predicate, '')}"
                    for line, end, (predicate, _) in zip(lines, ends, properties, strict=True)
                ]
            )
            gap = "" if after_one_liner and len(lines) == 1 else "\n"
            after_one_liner = len(lines) == 1
            yield f"{gap}{self._name(subject)} {text}\n"

    def _pairs(self, properties: model.Properties) -> list[str]:
        name, spell = self._name, self._spell
        return [
            f"{'a' if predicate == model.TYPE else name(predicate)} {spell[type(term)](term)}"
            for predicate, term in properties
        ]

    def _blank_node(self, properties: model.Properties) -> str:
        """A selector, a field or a spell takes one line. Evidence, which holds them, does not."""
        lines = self._pairs(properties)
        if properties[0] != (model.TYPE, model.EXCERPT):
            return f"[ {' ; '.join(lines)} ]"
        return f"[\n{_INDENT * 2}" + f" ;\n{_INDENT * 2}".join(lines) + f"\n{_INDENT}]"
