"""One recipe without and with K-BERT, on Re-DocRED: `python -m benchmarks.kbert`.

Needs KGBUILD_DATA and `build/general-1`, the first round of `recipes/general.sh`, which has never
seen a branch. The graph holds a third of the answers and its edges are not hidden here, so this
shows that knowledge reaches the scores, not that the model reads better.
"""

from collections.abc import Sequence
from dataclasses import replace

from kgbuild.labelled.given_entities import judge_given_entities
from kgbuild.labelled.metrics import Tally
from kgbuild.models.backends import load_backend, load_scorer, usable_cores
from kgbuild.models.folder import Model, open_model
from kgbuild.pipeline.settings import load_settings
from kgbuild.records.analysis import Analysis, Branch, Triple
from kgbuild.train.job import train
from kgbuild.train.settings import TrainSettings
from recipes.files import PREPARED, ROOT, write
from recipes.knowledge import edges_by_document, relation_labels
from recipes.prepare import HELD_OUT, read_docred


def with_edges(documents: Sequence[Analysis], graphs: Sequence[Sequence[Triple]]) -> list[Analysis]:
    labels, linked = relation_labels(), []
    for document, edges in zip(documents, graphs, strict=True):
        names = [document.text[slice(*entity.mentions[0])] for entity in document.entities]
        branches: list[list[Branch]] = [[] for _ in names]
        for subject, predicate, object_ in edges:
            if subject != object_ and predicate in labels:
                branches[subject].append(Branch(f"{labels[predicate]} {names[object_]}", object_))
        pairs = zip(document.entities, branches, strict=True)
        entities = tuple(replace(entity, branches=tuple(own)) for entity, own in pairs)
        linked.append(replace(document, entities=entities))
    return linked


def trained(name: str, documents: Sequence[Analysis]) -> Model:
    out = ROOT / "build" / name
    if not out.exists():
        write(name, documents[:-HELD_OUT])
        write(f"{name}-dev", documents[-HELD_OUT:])
        data, dev = (str(PREPARED / f"{file}.jsonl") for file in (name, f"{name}-dev"))
        places = {"data": data, "dev": dev, "out": out}
        train(load_settings(TrainSettings, ROOT / "configs/kbert.toml", places, "train"))
    return open_model(out)


def predictions(model: Model, documents: Sequence[Analysis]) -> list[set[Triple]]:
    """At the threshold that the held-out documents chose."""
    floor = model.manifest.calibration.logit(model.manifest.threshold)
    backend = load_backend(model, "cpu", usable_cores())
    judged = judge_given_entities(load_scorer(model), backend, model.properties, documents, floor)
    return [set(item.predicted) for item in judged]


def main() -> None:
    dev, test = (read_docred(f"redocred/{split}_revised.json.gz") for split in ("dev", "test"))
    edges = edges_by_document("test", test)
    plain = predictions(trained("kbert-without", dev), test)
    reader = trained("kbert-with", with_edges(dev, edges_by_document("dev", dev)))
    rows = {
        "no graph": plain,
        "no graph, plus the graph's edges": [p | {*e} for p, e in zip(plain, edges, strict=True)],
        "K-BERT": predictions(reader, with_edges(test, edges)),
    }
    for title, found in rows.items():
        pairs = zip(found, test, strict=True)
        tally = sum((Tally.of(some, {*document.relations}) for some, document in pairs), Tally())
        print(f"{title}: P {tally.precision:.3f}, R {tally.recall:.3f}, F1 {tally.f1:.3f}")


if __name__ == "__main__":
    main()
