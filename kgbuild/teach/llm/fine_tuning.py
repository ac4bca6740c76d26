"""Fine-tunes the whole model on the settled labels, and says what it has learnt."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from kgbuild.extract.excerpts import evidence_of
from kgbuild.extract.stages import Setup, Stages
from kgbuild.io import storage
from kgbuild.labelled.formats.native import to_json
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.models.folder import MANIFEST_FILE, Model
from kgbuild.records.analysis import Analysis
from kgbuild.teach.brief import Lesson
from kgbuild.teach.llm.course import LEAST_PASSAGES, passages_stating, split
from kgbuild.teach.llm.syllabus import Syllabus
from kgbuild.teach.report import SHOWN, Outcome
from kgbuild.teach.settings import TeachSettings
from kgbuild.train.destination import deliver, open_workshop
from kgbuild.train.job import build
from kgbuild.train.loop import make_accelerator
from kgbuild.train.partial_labels import read_by
from kgbuild.train.preparation import prepare

TRAINING_FILE, HELD_OUT_FILE, _TERMS_FILE = "training.jsonl", "held-out.jsonl", "terms.ttl"
_MOST_READ = 100  # passages that were trained on, for the report
_PRIOR = 3  # held-out facts that the model's own confidence counts as


def fine_tune(
    documents: Sequence[Analysis],
    syllabus: Syllabus,
    settings: TeachSettings,
    folder: Path,
    out: Path,
) -> list[Outcome]:
    """Writes the model if it learns any relation. `folder` gets the files that it is trained on."""
    counts = passages_stating(documents)
    outcomes = {
        name: Outcome(
            lesson,
            f"Only {counts[name]} of the {len(documents):,} labelled passages state it, and "
            f"{LEAST_PASSAGES} are needed. Raise --passages, or add examples from the corpus.",
        )
        for name, lesson in syllabus.lessons.items()
    }
    if not (names := [name for name in outcomes if counts[name] >= LEAST_PASSAGES]):
        return list(outcomes.values())
    training, held_out = split(documents)
    for file, content in (
        (TRAINING_FILE, "".join(json.dumps(to_json(d)) + "\n" for d in training)),
        (HELD_OUT_FILE, "".join(json.dumps(to_json(d)) + "\n" for d in held_out)),
        (_TERMS_FILE, syllabus.turtle([*training, *held_out])),
    ):
        with storage.atomic(str(folder / file)) as stream:
            stream.write(content.encode())
    files = {"data": [str(folder / TRAINING_FILE)], "dev": [str(folder / HELD_OUT_FILE)]}
    given = {"ontology": str(folder / _TERMS_FILE), "out": str(out), "origin": settings.origin}
    job = prepare(
        settings.train.model_copy(update=files | given | {"forget": False, "check": False})
    )
    workshop = open_workshop(out)
    model = build(job, workshop, make_accelerator(settings.device in ("auto", "cuda")), out.name)
    assert model, "teach runs in one process"

    stages = Stages(Setup(model, device=choose_device(settings.device), threads=usable_cores()))
    unseen = list(read_by(stages, held_out))
    seen = list(read_by(stages, [d for d in training if d.relations][:_MOST_READ]))
    outcomes |= {name: _outcome(syllabus.lessons[name], model, unseen, seen) for name in names}
    if learnt := [name for name in names if not outcomes[name].problem]:
        old = model.manifest
        estimates = {name: round(outcomes[name].precision, 2) for name in learnt}
        changes = {
            "estimated_precision": old.estimated_precision | estimates,
            "switched_off": sorted({*old.switched_off, *names} - {*learnt}),
        }
        manifest = old.model_copy(update=changes).model_dump_json(indent=1)
        (model.folder / MANIFEST_FILE).write_text(manifest, "utf-8")
        deliver(workshop, out)
    return list(outcomes.values())


def _outcome(
    lesson: Lesson, model: Model, unseen: Sequence[Analysis], seen: Sequence[Analysis]
) -> Outcome:
    """Its precision is against the teacher's labels, on passages that it was not trained on."""
    fresh, familiar = (sorted(_facts(lesson, model, some), reverse=True) for some in (unseen, seen))
    if not (facts := fresh + familiar):
        advice = "Raise --passages, or check the teacher's labels."
        return Outcome(lesson, f"The model finds it in none of the labelled passages. {advice}")
    scores = model.manifest.relation_scores.get(lesson.name, {"right": 0, "predicted": 0})
    expected = float(np.mean([confidence for confidence, _ in fresh or facts]))
    precision = (scores["right"] + _PRIOR * expected) / (scores["predicted"] + _PRIOR)
    samples = [sample for _, sample in (fresh if len(fresh) >= SHOWN else facts[:SHOWN])]
    spread = [
        some[len(some) // 2]
        for some in np.array_split(range(len(samples)), min(SHOWN, len(samples)))
    ]
    basis = f"(against the labels of {len(unseen):,} held-out passages)"
    return Outcome(lesson, "", precision, len(facts), tuple(samples[n] for n in spread), basis)


def _facts(
    lesson: Lesson, model: Model, passages: Sequence[Analysis]
) -> Iterator[tuple[float, tuple[str, ...]]]:
    """Each one's confidence, with its subject, object and sentence."""
    manifest, pairs = model.manifest, {rule[:3] for rule in model.rules().rules}
    for passage in passages:
        found = {
            frozenset(f.triple) if lesson.property.symmetric else f.triple: f
            for f in sorted(passage.findings, key=lambda finding: finding.logit)
            if f.relation == lesson.name
        }
        for finding in found.values():
            ends = passage.entities[finding.subject], passage.entities[finding.object]
            confidence = manifest.calibration.confidence(finding.logit, lesson.name)
            is_written = (lesson.name, ends[0].type, ends[1].type) in pairs
            is_written &= confidence >= manifest.thresholds.get(lesson.name, manifest.threshold)
            if is_written and (excerpt := evidence_of(passage, finding)):
                sentence = " ".join(passage.words(excerpt[:2]).split())
                yield confidence, (ends[0].label, ends[1].label, sentence)
