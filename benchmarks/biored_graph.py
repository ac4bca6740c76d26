"""An input graph made from BioRED's training split alone: names, types and edges by concept id."""

import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from random import Random
from urllib.parse import quote

from kgbuild.labelled.formats import read_labelled
from kgbuild.records.analysis import Analysis
from recipes.files import public

Concept = tuple[str, str]  # its type and its id: a gene and a species may have the same number
Edge = tuple[Concept, str, Concept]


def split_path(split: str) -> Path:
    """Of "Train", "Dev" or "Test"."""
    return public(f"biored/{split}.PubTator.gz")


def read_split(split: str) -> list[Analysis]:
    return read_labelled(str(split_path(split)))


def write_graph(
    documents: Iterable[Analysis], folder: Path, false_share: float = 0, seed: int = 0
) -> list[str]:
    """Write the graph of these training documents. Gives the term list and the edges, for `--kg`.

    `false_share` of the types and of the edges are made false.
    """
    names: dict[Concept, Counter[str]] = defaultdict(Counter)
    shared_names: dict[Concept, Counter[str]] = defaultdict(Counter)  # "MODY", for three genes
    met: dict[Concept, set[Concept]] = defaultdict(set)
    edges: set[Edge] = set()
    for rows in _annotations({document.id for document in documents}):
        concepts: dict[str, Concept] = {}
        for _, _, words, kind, field in (row for row in rows if row[0].isdigit()):
            ids = [words.lower()] if field in ("", "-") else [i.strip() for i in field.split(",")]
            for id_ in ids:
                concepts[id_] = kind, id_
                (names if len(ids) == 1 else shared_names)[kind, id_][words] += 1
        for concept in concepts.values():
            met[concept].update(concepts.values())
        for predicate, one, other, *_ in (row for row in rows if not row[0].isdigit()):
            if one in concepts and other in concepts:
                first, second = sorted([concepts[one], concepts[other]])
                edges.add((first, predicate, second))
    names = shared_names | names
    random = Random(seed)
    types = _types(sorted(names), false_share, random)
    terms = [
        # The last bar keeps a lone name whole, if it has a comma.
        [_iri(c), names[c].most_common(1)[0][0], types[c], "|".join(sorted(names[c])) + "|"]
        for c in sorted(names)
    ]
    facts = [[_iri(s), p, _iri(o)] for s, p, o in _falsified(edges, met, false_share, random)]
    folder.mkdir(parents=True, exist_ok=True)
    return [
        _write(folder / "terms.csv", [["id", "label", "type", "synonyms"], *terms]),
        _write(folder / "edges.csv", [["subject", "predicate", "object"], *facts]),
    ]


def _annotations(wanted: set[str]) -> Iterator[list[list[str]]]:
    """Each document's mentions and relations. The reader of labelled data drops concept ids."""
    rows = defaultdict(list)
    with gzip.open(split_path("Train"), "rt", encoding="utf-8") as lines:
        for name, *fields in (line.rstrip("\r\n").split("\t") for line in lines):
            if fields:
                rows[name].append(fields)
    if strangers := wanted - rows.keys():
        raise ValueError(f"{min(strangers)} is not in BioRED's training split.")
    return (rows[name] for name in sorted(wanted))


def _types(concepts: list[Concept], false_share: float, random: Random) -> dict[Concept, str]:
    types = {concept: concept[0] for concept in concepts}
    every = set(types.values())
    for concept in random.sample(concepts, round(false_share * len(concepts))):
        types[concept] = random.choice(sorted(every - {concept[0]}))
    return types


def _falsified(
    edges: Collection[Edge], met: dict[Concept, set[Concept]], share: float, random: Random
) -> list[Edge]:
    """A false edge has another predicate, or else leads to an unrelated concept.

    That concept shares an abstract with the subject: one drawn from the whole graph would seldom
    meet it in any text, and so could do no harm.
    """
    related = {ends for s, _, o in edges for ends in ((s, o), (o, s))}
    predicates = {predicate for _, predicate, _ in edges}
    written = sorted(edges)
    for index in random.sample(range(len(written)), round(share * len(written))):
        subject, predicate, end = written[index]
        others = sorted(c for c in met[subject] - {subject} if (subject, c) not in related)
        if others and random.random() < 0.5:
            end = random.choice(others)
        else:
            wrong = sorted(p for p in predicates if (subject, p, end) not in edges)
            predicate = random.choice(wrong)
        written[index] = subject, predicate, end
    return written


def _iri(concept: Concept) -> str:
    return "https://example.org/biored/" + "/".join(quote(part, safe="") for part in concept)


def _write(path: Path, rows: Iterable[list[str]]) -> str:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return str(path)
