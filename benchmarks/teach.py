"""Teaches relations of FewRel that the bundled model lacks: `python -m benchmarks.teach [P84 ...]`.

FewRel labels one pair in each sentence. A fact is right if it is that pair, and wrong if it is that
pair reversed, or is in a sentence of another relation. Other pairs in the relation's own sentences
are often true, so the first score passes over them, and the strict one counts them wrong.
The same test sentences are scored alone, and as the paragraphs of long texts.
"""

import json
import shutil
import sys
import tempfile
import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import pyoxigraph as ox

import kgbuild
from kgbuild.io.batches import batches
from kgbuild.labelled.formats.tokens import rejoin
from kgbuild.labelled.metrics import Tally
from kgbuild.ontology.terms import RDFS
from kgbuild.records.analysis import Span
from kgbuild.teach.job import teach
from kgbuild.teach.settings import TeachSettings
from kgbuild.teach.teachers.user import Answer, Question
from recipes.files import public, read_json

RELATIONS = ["P84", "P750", "P177", "P931", "P991"]
_WDT = "http://www.wikidata.org/prop/direct/"
_CORPUS, _STATING, _EXAMPLES, _ANSWERS, _KNOWN = 2000, 80, 5, 40, 30
_TESTED, _TESTED_OTHER = 60, 15
_PARAGRAPHS, _BREAK = 12, "\n\n"  # of a long text


class Sentence(NamedTuple):
    text: str
    relation: str
    ends: tuple[list[Span], ...]  # the mentions of its subject, and those of its object
    ids: tuple[str, ...]

    def marked(self) -> str:
        pieces = ["\\" * (letter in "[]{}") + letter for letter in self.text]
        for spans, opens, closes in zip(self.ends, "[{", "]}", strict=True):
            start, end = spans[0]
            pieces[start] = opens + pieces[start]
            pieces[end - 1] += closes
        return "".join(pieces)

    def labels(self, pair: Sequence[Span]) -> bool:
        """Whether each end overlaps a labelled mention by at least half their union."""
        return all(
            any(2 * (min(b, d) - max(a, c)) >= max(b, d) - min(a, c) for c, d in spans)
            for (a, b), spans in zip(pair, self.ends, strict=True)
        )


def split(taught: Sequence[str]) -> tuple[list[Sentence], list[Sentence], list[Sentence]]:
    """The examples, the corpus and the test. No sentence is in two."""
    data = read_json("fewrel/val_wiki.json.gz")
    data |= read_json("fewrel_train/train_wiki_partial.json.gz")
    examples, corpus, test, others, seen = [], [], [], [], set()
    for relation, items in sorted(data.items()):
        sentences = []
        for item in Random(0).sample(items, 200):
            text, spans = rejoin(item["tokens"])
            ends = ([(spans[m[0]][0], spans[m[-1]][1]) for m in item[end][2]] for end in "ht")
            if text not in seen:
                seen.add(text)
                sentences.append(Sentence(text, relation, (*ends,), (item["h"][1], item["t"][1])))
        if relation in taught:
            test += sentences[:_TESTED]
            examples += sentences[_TESTED:][:_EXAMPLES]
            corpus += sentences[_TESTED + _EXAMPLES :][:_STATING]
        else:
            test += sentences[:_TESTED_OTHER]
            others += sentences[_TESTED_OTHER:]
    return examples, corpus + Random(0).sample(others, _CORPUS - len(corpus)), test


def write_texts(path: Path, documents: Sequence[Sequence[Sentence]]) -> None:
    texts = (_BREAK.join(one.text for one in document) for document in documents)
    path.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)))


def write_brief(path: Path, taught: Sequence[str], examples: Sequence[Sentence]) -> None:
    names = json.loads(public("fewrel/pid2name.json").read_bytes())
    lines = []
    for relation in taught:
        marked = [one.marked() for one in examples if one.relation == relation]
        keys = {"iri": _WDT + relation, "description": names[relation][1], "examples": marked}
        lines.append(f"[relations.{json.dumps(names[relation][0])}]")
        lines += (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in keys.items())
    path.write_text("\n".join(lines), "utf-8")


def write_known(path: Path, taught: Sequence[str], corpus: Sequence[Sentence]) -> None:
    lines = []
    for relation in taught:
        pairs = {one.ids: one for one in corpus if one.relation == relation}
        for ids, one in list(pairs.items())[:_KNOWN]:
            subject, object_ = nodes = [f"<http://www.wikidata.org/entity/{q}>" for q in ids]
            lines.append(f"{subject} <{_WDT}{relation}> {object_} .")
            for node, spans in zip(nodes, one.ends, strict=True):
                lines.append(f"{node} <{RDFS}label> {ox.Literal(one.text[slice(*spans[0])])} .")
    path.write_text("\n".join(lines), "utf-8")


class Labeller:
    """Answers from the labels, so it says no to a true fact that they lack."""

    def __init__(self, corpus: Sequence[Sentence]) -> None:
        self._by_text = {one.text: one for one in corpus}
        self.asked_at: list[float] = []

    def __call__(self, question: Question) -> Answer:
        self.asked_at.append(time.process_time())
        sentence = self._by_text[question.pool.passage(question.row).text]
        ends = question.pool.ends[question.row]
        if question.lesson.property.iri == _WDT + sentence.relation:
            for pair in (ends["span"].tolist(), ends["name"].tolist()):
                if sentence.labels(pair) or sentence.labels(pair[::-1]):
                    return "yes" if sentence.labels(pair) else "turned"
        return "no"


def score(graph: Path, taught: Sequence[str], test: Sequence[Sequence[Sentence]]) -> None:
    right, wrong, unlabelled = set(), set(), set()
    for fact in map(json.loads, graph.read_text("utf-8").splitlines()):
        relation = fact["predicate"]["iri"].removeprefix(_WDT)
        for evidence in fact["evidence"] if relation in taught else ():
            document = test[int(evidence["document"].rpartition("#")[2])]
            starts = [0, *accumulate(len(one.text + _BREAK) for one in document)]
            place = bisect_right(starts, evidence["subject"][0]) - 1
            sentence, start = document[place], starts[place]
            ends = [evidence[end] for end in ("subject", "object")]
            ends += [evidence.get(f"{end}_name") or evidence[end] for end in ("subject", "object")]
            spans = [(first - start, last - start) for first, last in ends]
            words, names = spans[:2], spans[2:]
            if relation != sentence.relation or sentence.labels(names[::-1]):
                wrong.add((sentence.text, relation, *names))
            elif sentence.labels(words) or sentence.labels(names):
                right.add(sentence.text)
            else:
                unlabelled.add((sentence.text, *names))
    for name, errors in (("", len(wrong)), ("strict: ", len(wrong) + len(unlabelled))):
        tally = Tally(len(right), len(right) + errors, _TESTED * len(taught))
        print(f"    {name}P {tally.precision:.3f}, R {tally.recall:.3f}, F1 {tally.f1:.3f}")


def main(taught: Sequence[str], folder: Path) -> None:
    examples, corpus, test = split(taught)
    Random(0).shuffle(test)
    tests = {"sentences": [[one] for one in test], "long texts": list(batches(test, _PARAGRAPHS))}
    for name, documents in {"corpus": [[one] for one in corpus], **tests}.items():
        write_texts(folder / f"{name}.jsonl", documents)
    write_brief(folder / "examples.toml", taught, examples)
    write_brief(folder / "descriptions.toml", taught, [])
    write_known(folder / "known.ttl", taught, corpus)
    for name in ("examples", "answers", "graph"):
        if name != "examples":  # only the first reads the corpus
            shutil.copytree(folder / "examples.teaching", folder / f"{name}.teaching")
        settings = TeachSettings(
            corpus=[str(folder / "corpus.jsonl")],
            ontology=str(folder / ("descriptions.toml" if name == "graph" else "examples.toml")),
            out=str(folder / name),
            questions=_ANSWERS * (name == "answers"),
            kg=[str(folder / "known.ttl")] * (name == "graph"),
        )
        started, labeller = time.process_time(), Labeller(corpus)
        outcomes = teach(settings, labeller)
        wait = max((b - a for a, b in pairwise(labeller.asked_at)), default=0)
        seconds = time.process_time() - started
        print(f"{name}: {seconds:.0f} s of CPU, and at most {wait:.2f} s between questions")
        print("  estimated precision:", *(f"{outcome.precision:.2f}" for outcome in outcomes))
        for kind, documents in tests.items():
            texts, graph = folder / f"{kind}.jsonl", folder / f"{name}, {kind}.jsonl"
            work = folder / f"work, {kind}"
            kgbuild.run(texts, graph, model=settings.out, work=work, max_evidence=0, ray="off")
            print(f"  in {kind}")
            score(graph, taught, documents)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:] or RELATIONS, Path(scratch))
