"""Writes the taught model: the old one, with more outputs and more terms."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyoxigraph as ox
from safetensors.numpy import load_file, save

from kgbuild.models import folder as layout
from kgbuild.models.architecture import ARCHITECTURE_FILE, HEAD_FILE
from kgbuild.models.folder import Model
from kgbuild.ontology.short_form import PREFIXES, union_of
from kgbuild.teach.brief import Lesson
from kgbuild.teach.gate import add_gate
from kgbuild.teach.notebook import LABELS_FILE, folder_of
from kgbuild.teach.report import Outcome
from kgbuild.teach.student import Student
from kgbuild.train.destination import deliver, open_workshop, trail

_TAUGHT = "# Taught: "  # with the relation's IRI, this ends each line that is added to an ontology
_CARD_HEADING = "\n## Taught relations\n"


def write_model(old: Model, student: Student, outcomes: Sequence[Outcome], out: Path) -> None:
    """A relation that `old` was taught stays as it is, unless it has an outcome."""
    learnt = [outcome for outcome in outcomes if not outcome.problem]
    lessons = [outcome.lesson for outcome in learnt]
    replaced = {outcome.lesson.name for outcome in outcomes} & set(old.architecture.taught)
    workshop = open_workshop(out)
    shutil.rmtree(folder := workshop / "model", ignore_errors=True)
    for file in old.manifest.files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(old.folder / file, folder / file)
    _write_outputs(old, student, lessons, replaced, folder / layout.RELATIONS)
    for lesson in lessons if old.tagger and old.tagger.gates else ():
        add_gate(folder / layout.TAGGER, student, lesson)
    endings = tuple(_TAUGHT + old.manifest.relations[name] for name in replaced)
    lines = (old.folder / layout.ONTOLOGY_FILE).read_text("utf-8").split("\n")
    lines = [line for line in lines if not line.endswith(endings)]
    lines += [PREFIXES.replace("\n", " ") + _turtle(lesson, old) for lesson in lessons]
    (folder / layout.ONTOLOGY_FILE).write_text("\n".join([*lines, ""]), "utf-8")
    manifest = old.manifest
    relations = {name: iri for name, iri in manifest.relations.items() if name not in replaced}
    estimates = {name: p for name, p in manifest.estimated_precision.items() if name in relations}
    changes = {
        "name": out.name,
        "relations": relations | {lesson.name: lesson.property.iri for lesson in lessons},
        "estimated_precision": estimates | {x.lesson.name: round(x.precision, 2) for x in learnt},
        "data": trail([folder_of(out) / LABELS_FILE], old, out),
        "files": layout.checksums(folder),
    }
    model = Model(folder, manifest.model_copy(update=changes))
    (folder / layout.CARD_FILE).write_text(_card(old, model), "utf-8")
    (folder / layout.MANIFEST_FILE).write_text(model.manifest.model_dump_json(indent=1), "utf-8")
    deliver(workshop, out)


def _write_outputs(
    old: Model, student: Student, lessons: Sequence[Lesson], replaced: set[str], folder: Path
) -> None:
    head, calibration = load_file(folder / HEAD_FILE), old.manifest.calibration
    kept = [name for name in old.architecture.taught if name not in replaced]
    columns = list(map(old.architecture.taught.index, kept))
    # A fit's logit of 0 is to fall on the model's threshold, once the model has calibrated it.
    shift = calibration.logit(old.manifest.threshold)
    added = [
        student.space.weights(fit.vector / calibration.slope, fit.bias / calibration.slope + shift)
        for fit in map(student.fit, lessons)
    ]
    for name in added[0]:
        earlier = [head[name][..., columns]] if kept else []
        head[name] = np.ascontiguousarray(np.concatenate([*earlier, *(w[name] for w in added)], -1))
    (folder / HEAD_FILE).write_bytes(save(head))
    taught = (*kept, *(lesson.name for lesson in lessons))
    architecture = old.architecture.model_copy(update={"taught": taught})
    (folder / ARCHITECTURE_FILE).write_text(architecture.model_dump_json(indent=1), "utf-8")


def _turtle(lesson: Lesson, model: Model) -> str:
    prop, types = lesson.property, model.manifest.types
    domain, range_ = (sorted({types[pair[end]] for pair in lesson.type_pairs}) for end in (0, 1))
    said = [
        f"a owl:ObjectProperty ; rdfs:label {ox.Literal(prop.label)}",
        f"rdfs:domain {union_of(domain)} ; rdfs:range {union_of(range_)}",
        *[f"rdfs:comment {ox.Literal(prop.description)}"] * bool(prop.description),
        *["a owl:SymmetricProperty"] * prop.symmetric,
        *["a owl:AsymmetricProperty"] * prop.asymmetric,
        *["kg:implied true"] * (prop.implied and prop.symmetric),
    ]
    return f"<{prop.iri}> {' ; '.join(said)} . {_TAUGHT}{prop.iri}"


def _card(old: Model, model: Model) -> str:
    path = old.folder / layout.CARD_FILE
    earlier = path.read_text("utf-8").partition(_CARD_HEADING)[0] if path.exists() else ""
    lines = (
        f"- {model.properties[name].label}: estimated precision {precision:.2f}\n"
        for name, precision in model.manifest.estimated_precision.items()
    )
    note = "`kgbuild teach` added these to the model above, whose own outputs are unchanged."
    return f"{earlier}{_CARD_HEADING}\n{note}\n\n{''.join(lines)}"
