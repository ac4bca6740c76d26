"""`kgbuild train`: from labelled documents to a model folder."""

import json
import shutil
from pathlib import Path
from typing import Literal

import torch
from accelerate import Accelerator

from kgbuild.extract.spacy_components import write_pipeline
from kgbuild.io import storage
from kgbuild.io.digest import digest
from kgbuild.io.progress import log, progress
from kgbuild.labelled.formats.native import to_json
from kgbuild.models import folder as layout
from kgbuild.models.architecture import (
    FLOAT_FILE,
    read_architecture,
)
from kgbuild.models.folder import Manifest, Model, Prior, open_model
from kgbuild.models.weights import load_network, save_network
from kgbuild.train.calibrate import calibrate
from kgbuild.train.card import card
from kgbuild.train.destination import (
    METRICS_FILE,
    checked_destination,
    deliver,
    open_workshop,
    trail,
)
from kgbuild.train.entity_task import EntityTask
from kgbuild.train.gate import with_gate
from kgbuild.train.loop import fit, make_accelerator
from kgbuild.train.preparation import Job, prepare
from kgbuild.train.prior import learn_prior
from kgbuild.train.settings import MOST_EPOCHS, TrainSettings
from kgbuild.train.tasks import entity_task, relation_task

Part = Literal["entities", "relations"]
_FOLDERS = {"entities": layout.TAGGER, "relations": layout.RELATIONS}
_WORDS = 1_200_000  # by default a network reads about this many, in 4 to 30 epochs


def train(settings: TrainSettings) -> Model | None:
    """Train, calibrate and export. Called again after a kill, it goes on from its checkpoint."""
    out = None if settings.check else checked_destination(settings.out)
    job = prepare(settings)
    if out is None:
        return None
    workshop = open_workshop(out)
    if not build(job, workshop, make_accelerator(), settings.name or out.name):
        return None
    deliver(workshop, out)
    return open_model(out)


def build(job: Job, workshop: Path, accelerator: Accelerator, name: str) -> Model | None:
    """The whole model, still in the workshop. Of several processes, only the first gets it."""
    for part in ("entities", "relations"):
        train_part(job, part, workshop, accelerator)
    accelerator.end_training()
    return _export(job, workshop, name) if accelerator.is_main_process else None


def train_part(job: Job, part: Part, workshop: Path, accelerator: Accelerator) -> None:
    """Leave one trained network in `workshop/model`."""
    settings, schedule = job.settings, getattr(job.settings, part)
    folder = workshop / "model" / _FOLDERS[part]
    source: str | Path = settings.origin
    if job.old:
        has_own = (job.old.folder / _FOLDERS[part]).exists()
        source = job.old.folder / (_FOLDERS[part] if has_own else layout.RELATIONS)
    if accelerator.is_main_process:
        shutil.rmtree(workshop / "model" / part, ignore_errors=True)
    if schedule.epochs == 0:
        if job.old and has_own and accelerator.is_main_process:
            needed = settings.float_weights or read_architecture(Path(source)).encoder.config
            unwanted = () if needed else (FLOAT_FILE,)
            shutil.copytree(source, folder, ignore=shutil.ignore_patterns(*unwanted))
        return
    torch.manual_seed(settings.seed)
    imitated = (
        load_network(Path(source))[0].to(accelerator.device) if job.kept and has_own else None
    )
    task = (entity_task if part == "entities" else relation_task)(job, source, imitated)
    by_words = round(_WORDS / max(job.data.mix.words(part), 1))
    epochs = schedule.epochs or min(max(by_words, 4), MOST_EPOCHS)
    checkpoint = workshop / f"{part}-{_fingerprint(job, part, accelerator.num_processes)}.pt"
    if checkpoint.exists():
        log.info("Training %s goes on from %s", part, checkpoint)
    with progress(f"Training {part}") as advance:

        def report(done: float, metrics: dict[str, float]) -> None:
            if accelerator.is_main_process:
                advance(done)
                if metrics:
                    log.info(
                        "%s, epoch %d: held-out F1 %.3f", part, metrics["epoch"], metrics["f1"]
                    )
                    with (workshop / METRICS_FILE).open("a", encoding="utf-8") as stream:
                        print(json.dumps({"network": part} | metrics), file=stream)

        seconds = settings.checkpoint_seconds
        fit(task, schedule, epochs, accelerator, checkpoint, settings.seed, seconds, report)
    if accelerator.is_main_process:
        tokenizer = task.tokenizer if isinstance(task, EntityTask) else task.scorer.tokenizer
        save_network(task.network, tokenizer, folder, settings.float_weights)


def _fingerprint(job: Job, part: Part, workers: int) -> str:
    """A checkpoint is taken up only by a job with the same data and settings."""
    keys = {part, "origin", "head", "seed", "names", "forget", "gate"}
    chosen = job.settings.model_dump_json(include=keys, exclude_defaults=True)
    sets = [
        json.dumps([getattr(p, part), p.rename, p.join, [to_json(d) for d in documents]])
        for p, documents in job.data.mix.parts
        if getattr(p, part)
    ]
    imitated = job.kept.checksums(part) if job.kept else ()
    graph = [job.index.name] if job.index else []
    return digest(chosen, str(workers), *sets, *imitated, *graph)[:12]


def _export(job: Job, workshop: Path, name: str) -> Model:
    settings, folder = job.settings, workshop / "model"
    before = job.kept.manifest if job.kept else None
    estimates = before.estimated_precision if before else {}
    labelled = {relation for d in job.data.mix.documents for _, relation, _ in d.relations}
    if (folder / layout.TAGGER).exists():
        write_pipeline(folder / layout.ENTITIES, name)
    (folder / layout.ONTOLOGY_FILE).write_text(job.labels.turtle, encoding="utf-8")
    if (workshop / METRICS_FILE).exists():
        shutil.copy(workshop / METRICS_FILE, folder)
    manifest = Manifest(
        name=name,
        licence=settings.licence,
        language=settings.language,
        types=job.labels.types,
        relations=job.labels.relations,
        kept=[relation for relation in job.labels.relations if relation not in labelled],
        data=trail(
            (p.path for p in settings.parts), job.kept, storage.local_path(str(settings.out))
        ),
        estimated_precision={n: p for n, p in estimates.items() if n not in labelled},
        files=layout.checksums(folder),
    )
    gated = with_gate(Model(folder, manifest), job)
    model = Model(folder, calibrate(gated, job.data.held_out, settings, before))
    if job.index or before:
        model = Model(folder, model.manifest.model_copy(update={"prior": _prior(job, model)}))
    (folder / layout.CARD_FILE).write_text(card(model, job.data, settings), encoding="utf-8")
    (folder / layout.MANIFEST_FILE).write_text(model.manifest.model_dump_json(indent=1), "utf-8")
    return model


def _prior(job: Job, model: Model) -> Prior:
    """A relation that the data lacks keeps the old model's, as it keeps its confidences."""
    prior = learn_prior(model, job.data.all_held_out, job.index) if job.index else Prior()
    if prior.f1:
        log.info("The input graph takes the best held-out F1 from %.3f to %.3f", *prior.f1)
    elif job.index:
        log.info("The input graph's edges do not help on the held-out documents, and are not used")
    old, kept = job.kept.manifest.prior if job.kept else Prior(), model.manifest.kept
    return Prior(
        types={name: old.types[name] for name in kept if name in old.types} | prior.types,
        known={name: old.known[name] for name in kept if name in old.known} | prior.known,
        f1=prior.f1,
    )
