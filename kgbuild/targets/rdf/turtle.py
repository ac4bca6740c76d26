"""Turtle, laid out for a person to read."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO

from kgbuild.graph.merged import Graph
from kgbuild.records.facts import FORMAT_VERSION, Value
from kgbuild.targets.escapes import to_json
from kgbuild.targets.options import WriteOptions
from kgbuild.targets.rdf import triples as rdf
from kgbuild.targets.rdf.prefixes import prefixes_for, shortener

_INDENT = "    "


def write(graph: Graph, stream: BinaryIO, options: WriteOptions) -> None:
    turtle = Turtle(graph, options)
    stream.write(turtle.header().encode())
    stream.writelines(map(str.encode, turtle.body()))


class Turtle:
    def __init__(self, graph: Graph, options: WriteOptions) -> None:
        self._descriptions = rdf.describe(graph, options)
        self._prefixes = prefixes_for(graph, options)
        self._name = shortener(self._prefixes, "<{}>")
        self._verbs = {rdf.TYPE: "a"}
        self._comments = {
            predicate.iri: "  # " + re.sub(r"[\s\x00-\x1f]+", " ", predicate.label).strip()
            for predicate in graph.predicates()
            if predicate.iri != rdf.TYPE
        }
        self._spell: dict[type, Any] = {
            rdf.Iri: self._name,
            str: to_json,
            int: str,
            bool: {True: "true", False: "false"}.get,
            Decimal: "{:f}".format,
            Value: lambda value: f"{to_json(value.value)}^^{self._name(value.datatype)}",
            list: self._blank_node,
        }

    def header(self) -> str:
        lines = [f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in self._prefixes.items()]
        return f"# kgbuild format {FORMAT_VERSION}\n{''.join(lines)}"

    def body(self) -> Iterator[str]:
        after_one_liner = False
        for subject, properties in self._descriptions:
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

    def _pairs(self, properties: rdf.Properties) -> list[str]:
        verbs, spell = self._verbs, self._spell
        return [
            f"{verbs.get(predicate) or self._verb(predicate)} {spell[type(term)](term)}"
            for predicate, term in properties
        ]

    def _verb(self, predicate: str) -> str:
        return self._verbs.setdefault(predicate, self._name(predicate))

    def _blank_node(self, properties: rdf.Properties) -> str:
        """A selector or a field fits on one line; evidence does not."""
        lines = self._pairs(properties)
        if len(lines) <= 3:
            return f"[ {' ; '.join(lines)} ]"
        return f"[\n{_INDENT * 2}" + f" ;\n{_INDENT * 2}".join(lines) + f"\n{_INDENT}]"
