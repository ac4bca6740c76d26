"""BioRED's relations with a graph of its training split, and without. The entities are given.

    python -m benchmarks.knowledge_relations tenth [--split Dev] [--seeds 0 1 2]
    python -m benchmarks.knowledge_relations all --seeds 0
    python -m benchmarks.knowledge_relations branches --seeds 0

Needs KGBUILD_DATA. A graph changes no weight of the network, so all arms share one network and one
reading of each text. Those are kept under `build/knowledge_relations`.
"""

import argparse
import csv
import pickle
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

from benchmarks.biored_graph import read_split, write_graph
from kgbuild.extract.floors import FLOOR
from kgbuild.extract.weigh import weigh
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.edges import Edges
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.labelled import metrics
from kgbuild.labelled.given_entities import prepared, read_given_entities
from kgbuild.models.backends import load_backend, load_scorer
from kgbuild.models.folder import Model, Prior, open_model
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import Analysis, Branch, Entity
from kgbuild.train.calibrate import calibrate
from kgbuild.train.job import train
from kgbuild.train.prior import fit_prior
from kgbuild.train.settings import TrainSettings
from recipes.files import PREPARED, ROOT, write

WORK = ROOT / "build" / "knowledge_relations"
SCHEDULES: dict[str, dict[str, Any]] = {
    "tenth": {"epochs": 15},
    "all": {"epochs": 4},
    "branches": {"epochs": 15, "knowledge_tokens": 96, "hide_own_edges": False},
}
BRANCHES: dict[str, Callable[[Branch], bool]] = {
    "no branches": lambda branch: False,
    "types": lambda branch: branch.text.startswith("type "),
    "neighbours": lambda branch: branch.target is None and not branch.text.startswith("type "),
    "the pair's own edge": lambda branch: branch.target is not None,
    "all three": lambda branch: True,
}
FRAMES = {
    "lists": [
        "The index lists {}, {} and other topics.",
        "Keywords: {}; {}; review.",
        "Topics\n\n- {}\n- {}",
        "We searched the library for papers on {} and on {}.",
        "The first chapter covers {}. The last chapter covers {}.",
    ],
    "idle sentences": ["The entry for {} is printed above the entry for {}."],
}


def trained(name: str, seed: int) -> Model:
    """Each seed takes another tenth. Branches come from the other nine, which hold no label."""
    out, documents = WORK / f"{name}-{seed}", read_split("Train")
    if not out.exists():
        own = documents if name == "all" else documents[seed::10]
        write(f"biored-{out.name}", own)
        write("biored-progress", read_split("Dev")[::20])  # only to show how training goes
        others = [d for n, d in enumerate(documents) if n % 10 != seed]
        settings = {
            "data": [str(PREPARED / f"biored-{out.name}.jsonl")],
            "dev": [str(PREPARED / "biored-progress.jsonl")],
            "kg": write_graph(others, WORK / "others") if name == "branches" else [],
            "entities": {"epochs": 0},
            "relations": SCHEDULES[name] | {"early_stopping": False},
        }
        train(TrainSettings.model_validate(settings | {"out": str(out), "seed": seed}))
    return open_model(out)


def kept(model: Model, name: str, make: Callable[[], Any]) -> Any:
    path = WORK / f"{model.folder.name}-{name}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def read(model: Model, documents: Sequence[Analysis], floor: float) -> list[Analysis]:
    scorer, backend = load_scorer(model), load_backend(model, "cpu", 1)
    found = read_given_entities(scorer, backend, model.properties, documents, floor)
    return [replace(one, scored=(), passages=()) for one in found]


def graph(false_share: float, seed: int) -> tuple[list[str], Path]:
    sources = write_graph(read_split("Train"), WORK / f"graph-{false_share}", false_share, seed)
    return sources, build_index(sources, WORK, DEFAULT_BASE)


def together(sources: Sequence[str], frames: Sequence[str]) -> list[Analysis]:
    """Texts that name both ends of one of 100 known facts, and state nothing."""
    terms, edges = (list(csv.DictReader(Path(s).read_text("utf-8").splitlines())) for s in sources)
    by_id, documents = {term["id"]: term for term in terms}, []
    for edge in Random(0).sample(edges, 100):
        ends = by_id[edge["subject"]], by_id[edge["object"]]
        for frame in frames:
            text, *rest = frame.split("{}")
            entities = []
            for end, after in zip(ends, rest, strict=True):
                entities.append(Entity(end["type"], ((len(text), len(text + end["label"])),)))
                text += end["label"] + after
            documents.append(Analysis(text, text, tuple(entities), undirected=True))
    return documents


def compare(model: Model, seed: int, split: str) -> dict[str, float]:
    """As with `--dev`, the dev split sets the confidences, threshold and prior."""
    texts = {"Dev": read_split("Dev"), split: read_split(split)}
    settings = TrainSettings()
    manifest = kept(model, "manifest", lambda: calibrate(model, {"Dev": texts["Dev"]}, settings))
    model, calibration = Model(model.folder, manifest), manifest.calibration
    sources, true = graph(0, seed)
    texts |= {name: together(sources, frames) for name, frames in FRAMES.items()}

    def found(name: str, index: Path) -> list[Analysis]:
        edges = Edges(KnowledgeIndex(index), model.properties)
        plain = kept(model, name, lambda: read(model, texts[name], calibration.logit(FLOOR)))
        return [
            replace(one, entities=linked.entities, known=edges.between(linked.entities))
            for one, linked in zip(plain, prepared(texts[name], model.kinds, index), strict=True)
        ]

    def judged(name: str, some: Sequence[Analysis], prior: Prior) -> list[metrics.Judged]:
        weighed = (weigh(one, prior, calibration) for one in some)
        both = map(metrics.judge_findings, texts[name], weighed)
        return [item.rescored(calibration.confidence) for item in both]

    def learned(index: Path) -> Prior:
        return fit_prior(model, texts["Dev"], found("Dev", index), KnowledgeIndex(index))

    false = graph(0.1, seed)[1]
    prior, scored = learned(true), found(split, true)
    arms = {
        "no graph": (scored, Prior()),
        "the graph's types alone": (scored, Prior(types=prior.types)),
        "its known facts alone": (scored, Prior(known=prior.known)),
        "the graph": (scored, prior),
        "the graph, a tenth false": (found(split, false), learned(false)),
    }
    results = {
        f"F1 with {arm}": metrics.overall(judged(split, *given), manifest.threshold).f1
        for arm, given in arms.items()
    }
    results["gain"] = results["F1 with the graph"] - results["F1 with no graph"]
    for name in FRAMES:
        some = found(name, true)
        before, after = (
            [item.above(manifest.threshold) for item in judged(name, some, one)]
            for one in (Prior(), prior)
        )
        results[f"{name} with a known pair"] = sum(bool(one.known) for one in some)
        results[f"facts in {name}, with no graph"] = sum(map(len, before))
        results[f"facts gained in {name}"] = sum(map(len, map(set.difference, after, before)))
        results[f"pairs gained in {name}"] = sum(
            bool(new and not old) for new, old in zip(after, before, strict=True)
        )
    return results


def ablate(model: Model, seed: int, split: str) -> dict[str, float]:
    """F1 at the best threshold, of one network that learned from all three kinds of branch."""
    documents, results = prepared(read_split(split), model.kinds, graph(0, seed)[1]), {}
    for name, wanted in BRANCHES.items():
        shown = [
            replace(
                d,
                entities=tuple(
                    replace(e, branches=tuple(filter(wanted, e.branches))) for e in d.entities
                ),
            )
            for d in documents
        ]
        judged = map(metrics.judge_findings, documents, read(model, shown, -6))
        results[f"F1 with {name}"] = metrics.best_f1(list(judged))[0]
    return results


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("name", choices=SCHEDULES)
    parser.add_argument("--split", choices=["Dev", "Test"], default="Test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    measure = ablate if arguments.name == "branches" else compare
    table = defaultdict(list)
    for seed in arguments.seeds:
        for title, value in measure(trained(arguments.name, seed), seed, arguments.split).items():
            table[title].append(value)
    for title, values in table.items():
        print(f"{title}: {mean(values):.4g} ({', '.join(f'{value:.4g}' for value in values)})")


if __name__ == "__main__":
    main()
