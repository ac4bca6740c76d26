"""Writes the data that needs the first round's model: `python -m recipes.second_round`."""

from collections.abc import Iterator
from dataclasses import replace

from kgbuild.labelled.document import EVERY_OTHER, Labelled
from kgbuild.labelled.formats import read_labelled
from kgbuild.labelled.given_entities import labelled_passages
from kgbuild.models.backends import load_backend, load_scorer, usable_cores
from kgbuild.models.folder import Model, open_model
from recipes.files import PREPARED, ROOT, write
from recipes.implied import complete
from recipes.knowledge import PooledGraph
from recipes.pair_sets import PairSets

_SURE = 1.4  # the logit of 0.8
_FOUND = 0.4  # about the share of missing facts that so sure a prediction finds


def prepared(name: str) -> list[Labelled]:
    return read_labelled(str(PREPARED / f"{name}.jsonl"))


def filled_in(model: Model, documents: list[Labelled]) -> Iterator[Labelled]:
    """DocRED labels about a third of its facts. Add those that the model is sure of."""
    scorer, backend = load_scorer(model), load_backend(model, "cpu", usable_cores())
    names = scorer.spec.relations
    for start in range(0, len(documents), 64):
        some = documents[start : start + 64]
        scores = scorer.score(backend, [labelled_passages(scorer, d) for d in some], _SURE)
        for document, sure in zip(some, scores, strict=True):
            found = {(score.subject, names[score.relation], score.object) for score in sure}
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
