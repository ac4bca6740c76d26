"""Is one thing one node? Compares a run's entities with KnowledgeNet's links to Wikidata.

    python -m benchmarks.identity build/identity

A use is a linked name at the end of a written fact, counted once a document. The folder keeps the
work, so a change in the merge is measured with no text scored again.
"""

import argparse
import gzip
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from statistics import mean

import kgbuild

Links = dict[str, set[tuple[int, int, str]]]  # by file: each name's offsets and Wikidata IRI
Use = tuple[str, str, str]  # a file, and a name's Wikidata IRI and node


def write_corpus(folder: Path) -> Links:
    source = Path(os.environ["KGBUILD_DATA"], "knowledgenet/folds_1_to_3.jsonl.gz")
    rows = map(json.loads, gzip.decompress(source.read_bytes()).splitlines())
    texts: dict[str, str] = defaultdict(str)
    links: Links = defaultdict(set)
    for row in sorted(rows, key=lambda row: row["passage_start"]):
        file, passage = f"{row['doc']}.txt", row["text"]
        texts[file] += "" if passage in texts[file] else f"{passage}\n\n"
        shift = texts[file].index(passage)
        for end in ("subject", "object"):
            if row[end] and (iri := row[f"{end}_uri"]):
                links[file].add((shift + row[end][0], shift + row[end][1], iri))
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in texts.items():
        (folder / file).write_bytes(text.encode())
    return links


def uses(graph: Path, links: Links) -> Iterator[Use]:
    for fact in map(json.loads, graph.read_bytes().splitlines()):
        for end in (end for end in ("subject", "object") if "iri" in fact[end]):
            for evidence in fact["evidence"]:
                file, (first, last) = evidence["document"], evidence[end]
                for start, stop, iri in links[file]:
                    shared = min(last, stop) - max(first, start)
                    if 2 * shared > max(last, stop) - min(first, start):
                        yield file, iri, fact[end]["iri"]


def agreement(found: set[Use], grouped_by: int, compared_on: int) -> float:
    """The mean over groups, so that a few countries do not decide it."""
    groups = defaultdict(list)
    for use in found:
        groups[use[grouped_by]].append(use)
    agreed = (
        [a[compared_on] == b[compared_on] for a, b in combinations(group, 2) if a[0] != b[0]]
        for group in groups.values()
    )
    return mean(mean(pairs) for pairs in agreed if pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description="How well entities join across documents.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    links, graph = write_corpus(folder / "corpus"), folder / "facts.jsonl"
    kgbuild.run(str(folder / "corpus"), str(graph), work=str(folder / "work"), max_evidence=0)
    found = set(uses(graph, links))
    print(f"precision {agreement(found, 2, 1):.3f}, recall {agreement(found, 1, 2):.3f}")


if __name__ == "__main__":
    main()
