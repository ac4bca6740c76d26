"""`kgbuild evaluate`: a model's scores, or those of a file of predictions, on labelled data."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from kgbuild.errors import UsageError
from kgbuild.extract.floors import floors_of
from kgbuild.extract.stages import Setup
from kgbuild.extract.weigh import weigh
from kgbuild.io import storage
from kgbuild.io.outputs import check_outputs
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.edges import Edges
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.labelled import metrics
from kgbuild.labelled.end_to_end import judge_end_to_end
from kgbuild.labelled.formats import format_of, read_labelled
from kgbuild.labelled.formats.checks import Fault, at, parse, short
from kgbuild.labelled.formats.files import open_file
from kgbuild.labelled.given_entities import prepared, read_given_entities
from kgbuild.labelled.metrics import Judged, Tally
from kgbuild.models.backends import choose_device, load_backend, load_scorer, usable_cores
from kgbuild.models.folder import open_model
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import Analysis, Triple

_PREDICTIONS = "It must be a JSON array of objects with title, h_idx, t_idx and r."


class _Prediction(BaseModel, coerce_numbers_to_str=True):
    title: str
    h_idx: int
    t_idx: int
    r: str


def evaluate(
    data: str,
    model: str | None = None,
    predictions: str | None = None,
    end_to_end: bool = False,
    kg: Sequence[str] = (),
    min_confidence: float | None = None,
    errors: str | None = None,
) -> dict[str, Any]:
    if predictions and (model or end_to_end or kg):
        raise UsageError("--predictions scores a file.\nLeave out --model, --end-to-end and --kg.")
    if errors:
        check_outputs([(errors, "errors")], [data, predictions, *kg], {})
    documents = read_labelled(data)
    extras: dict[str, Any] = {}
    if predictions:
        judged, threshold = _judge_file(predictions, documents), 1.0
    else:
        opened = open_model(model)
        threshold = opened.manifest.threshold if min_confidence is None else min_confidence
        with tempfile.TemporaryDirectory() as cache:
            index = build_index(kg, Path(cache), DEFAULT_BASE) if kg else None
            setup = Setup(opened, index=index, device=choose_device("auto"), threads=usable_cores())
            judged, extras = _judge_model(setup, data, documents, end_to_end)
        is_semeval = format_of(data) == "semeval"
        scored = list(map(metrics.best_only, judged)) if is_semeval else judged
        own = opened.manifest.thresholds if min_confidence is None else {}
        judged = [item.at_own(own, threshold) for item in scored]
        extras |= metrics.semeval_scores(judged, threshold) if is_semeval else {}
        extras |= {"threshold": threshold} | _over_thresholds(scored)
    if errors:
        with storage.atomic(errors) as stream:
            stream.writelines(json.dumps(e).encode() + b"\n" for e in _errors(judged, threshold))
    tallies = metrics.by_relation(judged, threshold)
    by_relation = {"relations": {name: tally.to_json() for name, tally in tallies.items()}}
    if not predictions and (qualifiers := metrics.by_qualifier(judged, threshold)):
        extras["qualifiers"] = {name: tally.to_json() for name, tally in qualifiers.items()}
    return metrics.overall(judged, threshold).to_json() | extras | by_relation


def _judge_model(
    setup: Setup, data: str, documents: list[Analysis], end_to_end: bool
) -> tuple[list[Judged], dict[str, Any]]:
    model, manifest = setup.model, setup.model.manifest
    labelled = {predicate for document in documents for _, predicate, _ in document.relations}
    if labelled and labelled.isdisjoint(manifest.relations):
        raise UsageError(
            f"{data}: the model knows none of its relations, such as {min(labelled)}.\n"
            "Give the model that was trained for this data with --model."
        )
    if not end_to_end:
        backend = load_backend(model, setup.device, setup.threads)
        documents = prepared(documents, model.kinds, setup.index)
        floor = floors_of(model)
        if setup.index:
            edges = Edges(KnowledgeIndex(setup.index), model.properties)
            documents = [replace(d, known=edges.between(d.entities)) for d in documents]
        read = read_given_entities(load_scorer(model), backend, model.properties, documents, floor)
        weighed = (weigh(analysis, manifest.prior, manifest.calibration) for analysis in read)
        judged = map(metrics.judge_findings, documents, weighed)
        asked = labelled | manifest.relations.keys() - set(manifest.kept)
        return [item.only(asked).rescored(manifest.calibration.confidence) for item in judged], {}
    if not model.finds_entities:
        raise UsageError(f"{model.folder}: this model finds no entities.\nLeave out --end-to-end.")
    found, mentions = judge_end_to_end(setup, documents)
    # The data says nothing of a relation that it never uses.
    found = [item.only(labelled) for item in found]
    by_type = {name: tally.to_json() for name, tally in sorted(mentions.items())}
    return found, {"entities": sum(mentions.values(), Tally()).to_json() | {"types": by_type}}


def _over_thresholds(judged: Sequence[Judged]) -> dict[str, float]:
    best, threshold = metrics.best_f1(judged)
    error = metrics.calibration_error(*metrics.outcomes(judged))
    return {"best_f1": best, "best_threshold": threshold, "calibration_error": error}


def _judge_file(path: str, documents: Sequence[Analysis]) -> list[Judged]:
    found: dict[str, dict[Triple, float]] = {document.id: {} for document in documents}
    if not (file := open_file(Path(path))).text.strip():
        raise UsageError(f"{path}: this file is empty.\n{_PREDICTIONS}")
    for item in file.items():
        with at(item.where):
            given = parse(_Prediction, item.value, _PREDICTIONS)
            if given.title not in found:
                raise Fault(f"no document has the title {short(given.title)}.\n{_PREDICTIONS}")
        found[given.title][given.h_idx, given.r, given.t_idx] = 1.0
    return [metrics.judge(document, found[document.id]) for document in documents]


def _errors(judged: Sequence[Judged], threshold: float) -> Iterator[dict[str, Any]]:
    for item in judged:
        document, predicted = item.document, item.above(threshold)
        for triple in sorted(predicted ^ item.gold):
            subject, object_ = (_words(item, entity) for entity in triple[::2])
            yield {
                "error": "wrong" if triple in predicted else "missed",
                "document": document.id,
                "subject": subject,
                "predicate": triple[1],
                "object": object_,
                "confidence": item.predicted.get(triple),
                "text": document.text,
            }


def _words(item: Judged, entity: int) -> str:
    if entity < 0:
        return item.unlabelled[-entity - 1]
    return item.document.text[slice(*item.document.entities[entity].mentions[0])]


def as_text(scores: Mapping[str, Any]) -> str:
    rows = {**scores["relations"], "all relations": scores}
    rows |= {f"qualifier {name}": one for name, one in scores.get("qualifiers", {}).items()}
    if "entities" in scores:
        rows |= {**scores["entities"]["types"], "all entities": scores["entities"]}
    width = max(map(len, rows))
    lines = [f"{'':{width}}  precision  recall     F1  labelled"]
    lines += [
        f"{name:{width}}  {s['precision']:9.3f}  {s['recall']:6.3f}  {s['f1']:5.3f}  {s['gold']:8}"
        for name, s in rows.items()
    ]
    singles = (key for key, value in scores.items() if isinstance(value, float))
    others = [key for key in singles if key not in ("precision", "recall", "f1")]
    return "\n".join([*lines, *(f"{key.replace('_', ' ')}: {scores[key]:.4f}" for key in others)])
