"""`kgbuild train`: from labelled documents to a model folder."""

import json
import shutil
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import torch
from accelerate import Accelerator

from kgbuild.errors import UsageError
from kgbuild.extract.spacy_components import write_pipeline
from kgbuild.io.digest import digest
from kgbuild.io.progress import log, progress
from kgbuild.knowledge.building import build_index
from kgbuild.labelled.formats.native import to_json
from kgbuild.labelled.given_entities import prepared
from kgbuild.models import folder as layout
from kgbuild.models.architecture import (
    ENDED,
    FLOAT_FILE,
    SAME,
    SPELL,
    VALUE_CHANNELS,
    read_architecture,
)
from kgbuild.models.folder import Manifest, Model, open_model
from kgbuild.models.heads import TAGGER
from kgbuild.models.scorer import Scorer, referable
from kgbuild.models.weights import save_network
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import REFERENCE, ROLE
from kgbuild.train.calibrate import calibrate
from kgbuild.train.card import card
from kgbuild.train.data import Data, load_data
from kgbuild.train.destination import METRICS_FILE, checked_destination, deliver, open_workshop
from kgbuild.train.entity_task import EntityTask
from kgbuild.train.initial_network import initial_network
from kgbuild.train.labels import Labels, labels_of
from kgbuild.train.loop import fit, make_accelerator
from kgbuild.train.relation_task import RelationTask
from kgbuild.train.settings import TrainSettings

Part = Literal["entities", "relations"]
_FOLDERS = {"entities": layout.TAGGER, "relations": layout.RELATIONS}
_WORDS = 1_200_000  # by default a network reads about this many, in 4 to 30 epochs


@dataclass(frozen=True)
class Job:
    settings: TrainSettings
    data: Data
    labels: Labels
    old: Model | None  # the kgbuild model that training starts from


def train(settings: TrainSettings) -> Model | None:
    """Train, calibrate and export. Called again after a kill, it goes on from its checkpoint."""
    out = None if settings.check else checked_destination(settings.out)
    job = prepare(settings)
    if out is None:
        return None
    workshop = open_workshop(out)
    accelerator = make_accelerator()
    for part in ("entities", "relations"):
        train_part(job, part, workshop, accelerator)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None
    _export(job, workshop, settings.name or out.name)
    deliver(workshop, out)
    return open_model(out)


def prepare(settings: TrainSettings) -> Job:
    """Read and check everything, before any training."""
    old = open_model(settings.origin) if layout.is_model(settings.origin) else None
    data = load_data(settings)
    labels = labels_of(data.mix.documents, settings.ontology, old)
    with tempfile.TemporaryDirectory() as cache:
        index = build_index(settings.kg, Path(cache), DEFAULT_BASE) if settings.kg else None
        data = data.map(partial(prepared, kinds=labels.kinds, index=index))
    log.info("%s", data.describe())
    if old:
        for kind, before, now in (
            ("entity types", old.manifest.types, labels.types),
            ("relations", old.manifest.relations, labels.relations),
        ):
            kept = [name for name in before if name in now]
            log.info(
                "Of %s's %d %s, those that the data uses survive: %s",
                *(old.manifest.name, len(before), kind, ", ".join(kept) or "none"),
            )
    if settings.relations.epochs == 0 and not (
        old and list(old.manifest.relations) == list(labels.relations)
    ):
        raise UsageError(
            "train.relations.epochs = 0 keeps the relation network of the --from model, which must "
            "have the data's relations.\nGive such a model, or train for an epoch or more."
        )
    return Job(settings, data, labels, old)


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
    task = _entity_task(job, source) if part == "entities" else _relation_task(job, source)
    epochs = schedule.epochs or min(max(round(_WORDS / max(job.data.mix.words(part), 1)), 4), 30)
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


def _entity_task(job: Job, source: str | Path) -> EntityTask:
    schedule = job.settings.entities
    cues = {cue.type for document in job.data.mix.documents for cue in document.cues}
    types = (*job.labels.types, *sorted(cues & {REFERENCE, ROLE} - set(job.labels.types)))
    network, tokenizer = initial_network(
        source, schedule, head=TAGGER, types=types, window=schedule.window
    )
    return EntityTask(network, tokenizer, job.data.mix, job.data.all_held_out, schedule)


def _relation_task(job: Job, source: str | Path) -> RelationTask:
    schedule = job.settings.relations
    references = any(document.has_references for document in job.data.mix.documents)
    qualifiers = any(document.has_qualifiers for document in job.data.mix.documents)
    knows = any(e.branches for document in job.data.mix.documents for e in document.entities)
    network, tokenizer = initial_network(
        source,
        schedule,
        head=job.settings.head,
        types=tuple(job.labels.types),
        relations=tuple(job.labels.relations),
        links=(SAME,) * references + (*VALUE_CHANNELS.values(), ENDED, SPELL) * qualifiers,
        reflexive=any(s == o for d in job.data.mix.documents for s, _, o in d.relations),
        pair_width=schedule.pair_width if schedule.pooled else 0,
        knowledge_tokens=schedule.knowledge_tokens if knows else 0,
        **schedule.model_dump(
            include={"window", "width", "pooled", "mark_types", "max_distance", "hide_own_edges"}
        ),
    )
    scorer = Scorer(network.architecture, tokenizer, carried_types=referable(job.labels.kinds))
    return RelationTask(
        network, scorer, job.labels.properties, job.data.mix, job.data.all_held_out, schedule
    )


def _fingerprint(job: Job, part: Part, workers: int) -> str:
    """A checkpoint is taken up only by a job with the same data and settings."""
    keys = {part, "origin", "head", "seed", "names"}
    chosen = job.settings.model_dump_json(include=keys, exclude_defaults=True)
    sets = [
        json.dumps([getattr(p, part), p.rename, p.join, [to_json(d) for d in documents]])
        for p, documents in job.data.mix.parts
        if getattr(p, part)
    ]
    return digest(chosen, str(workers), *sets)[:12]


def _export(job: Job, workshop: Path, name: str) -> None:
    settings, folder = job.settings, workshop / "model"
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
        files=layout.checksums(folder),
    )
    model = Model(folder, calibrate(Model(folder, manifest), job.data.held_out, settings))
    (folder / layout.CARD_FILE).write_text(card(model, job.data, settings), encoding="utf-8")
    (folder / layout.MANIFEST_FILE).write_text(model.manifest.model_dump_json(indent=1), "utf-8")
