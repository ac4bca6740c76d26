"""Writes the data that needs the first round's model: `python -m recipes.second_round`."""

from collections.abc import Iterator
from dataclasses import replace

from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.formats import read_labelled
from kgbuild.labelled.given_entities import with_sentences
from kgbuild.models.backends import usable_cores
from kgbuild.models.folder import Model, open_model
from kgbuild.records.analysis import EVERY_OTHER, Analysis
from recipes.files import PREPARED, ROOT, write
from recipes.implied import complete
from recipes.knowledge import PooledGraph
from recipes.pair_sets import PairSets

_SURE = 1.4  # the logit of 0.8
_FOUND = 0.4  # about the share of missing facts that so sure a prediction finds


def prepared(name: str) -> list[Analysis]:
    return read_labelled(str(PREPARED / f"{name}.jsonl"))


def filled_in(model: Model, documents: list[Analysis]) -> Iterator[Analysis]:
    """DocRED labels about a third of its facts. Add those that the model is sure of."""
    stages = Stages(Setup(model, threads=usable_cores()))
    for start in range(0, len(documents), 64):
        some = documents[start : start + 64]
        scored = stages.score([stages.scorer.cut(with_sentences(document)) for document in some])
        for document, analysis in zip(some, map(stages.group, scored), strict=True):
            found = {finding.triple for finding in analysis.findings if finding.logit > _SURE}
            coverage = {p: round(c + (1 - c) * _FOUND, 2) for p, c in document.coverage.items()}
            relations = tuple({*document.relations, *found})
            yield complete(replace(document, relations=relations, coverage=coverage))


def main() -> None:
    model = open_model(ROOT / "build" / "general-1")
    sets = PairSets(model)
    write("knowledgenet", sets.knowledgenet([1, 2]))
    write("knowledgenet_fold3", sets.knowledgenet([3]))
    write("fewrel", sets.fewrel())
    write("core", sets.core())
    graph = PooledGraph()
    write("docred_filled", map(graph.attach, filled_in(model, prepared("docred"))))
    no_chiefs = {EVERY_OTHER: 1.0, "P169": 0.0}  # Re-DocRED does not label chief executives
    write(
        "redocred_linked",
        (graph.attach(replace(d, coverage=no_chiefs)) for d in prepared("redocred")),
    )
    for name in ("contrasts_short", "contrasts_long", "news", "voa"):
        write(f"{name}_linked", map(graph.attach, prepared(name)))


if __name__ == "__main__":
    main()
