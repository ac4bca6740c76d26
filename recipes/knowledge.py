"""Branches for K-BERT's training, from the Wikidata edges of DocRED's train and dev documents."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kgbuild.english.names import normalise
from kgbuild.records.analysis import Analysis, Branch, Entity
from recipes.files import public, read_json
from recipes.prepare import read_docred

_BRANCHES = 6


def _names(document: Analysis, entity: Entity) -> list[str]:
    return sorted({document.text[s:e] for s, e in entity.mentions}, key=lambda n: (-len(n), n))


def edges_by_document(
    split: str, documents: Sequence[Analysis]
) -> list[list[tuple[int, str, int]]]:
    graphs = read_json(f"redocred_wikidata_graph/{split}_revised_graph.json.gz")
    if split == "test":
        graphs.insert(474, [])  # the published file lacks this document
    return [
        [(s, p, o) for s, edges in enumerate(graph) for p, tails in edges.items() for o in tails]
        if len(graph) == len(document.entities)
        else []
        for document, graph in zip(documents, graphs, strict=True)
    ]


def relation_labels() -> dict[str, str]:
    return json.loads(public("docred/rel_info.json").read_bytes())


class PooledGraph:
    """Every document's edges as one graph, by name, so that an edge can lead out of a passage."""

    def __init__(self) -> None:
        labels = relation_labels()
        self._edges: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for split, file in (("train", "docred/train_annotated"), ("dev", "redocred/dev_revised")):
            documents = read_docred(f"{file}.json.gz")
            for document, edges in zip(documents, edges_by_document(split, documents), strict=True):
                for s, p, o in edges:
                    subject, object_ = (_names(document, document.entities[n])[0] for n in (s, o))
                    if s != o and p in labels:
                        self._edges[normalise(subject)][labels[p], object_] += 1

    def attach(self, document: Analysis) -> Analysis:
        names = [[normalise(name) for name in _names(document, e)] for e in document.entities]
        index = {name: number for number, some in enumerate(names) for name in some}

        def branches(name: str) -> tuple[Branch, ...]:
            edges = self._edges.get(name, Counter()).most_common(_BRANCHES)
            return tuple(Branch(f"{p} {o}", index.get(normalise(o))) for (p, o), _ in edges)

        pairs = zip(document.entities, names, strict=True)
        return replace(
            document, entities=tuple(replace(e, branches=branches(n[0])) for e, n in pairs)
        )
