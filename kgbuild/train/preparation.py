"""Reads and checks all that a training job needs, before any training."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.io.progress import log
from kgbuild.knowledge.building import build_index
from kgbuild.labelled.given_entities import prepared
from kgbuild.models import folder as layout
from kgbuild.models.folder import Model, open_model
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.train.data import Data, load_data
from kgbuild.train.inheritance import inherited_settings
from kgbuild.train.labels import Labels, labels_of
from kgbuild.train.partial_labels import lacks_labels
from kgbuild.train.rehearsal import with_rehearsal
from kgbuild.train.settings import TrainSettings


@dataclass(frozen=True)
class Job:
    settings: TrainSettings
    data: Data
    tagger_data: Data
    labels: Labels
    old: Model | None  # the kgbuild model that training starts from
    kept: Model | None  # the same, if it has labels to keep that the data lacks
    index: Path | None  # of the input graph
    cache: tempfile.TemporaryDirectory[str]  # holds the index for as long as the job lives


def prepare(settings: TrainSettings) -> Job:
    """Read and check everything, before any training."""
    old = open_model(settings.origin) if layout.is_model(settings.origin) else None
    data = load_data(settings)
    kept = old if old and not settings.forget and lacks_labels(data.mix.documents, old) else None
    settings = inherited_settings(settings, kept) if kept else settings
    labels = labels_of(data.mix.documents, settings.ontology, old, bool(kept))
    cache = tempfile.TemporaryDirectory()
    index = build_index(settings.kg, Path(cache.name), DEFAULT_BASE) if settings.kg else None
    data = data.map(partial(prepared, kinds=labels.kinds, index=index))
    log.info("%s", data.describe())
    if old:
        for kind, before, now in (
            ("entity types", old.manifest.types, labels.types),
            ("relations", old.manifest.relations, labels.relations),
        ):
            dropped = ", ".join(name for name in before if name not in now)
            fate = f"these are dropped: {dropped}" if dropped else "all are kept"
            log.info("Of %s's %d %s, %s", old.manifest.name, len(before), kind, fate)
    if settings.relations.epochs == 0 and not (
        old and old.manifest.relations.keys() == labels.relations.keys()
    ):
        raise UsageError(
            "train.relations.epochs = 0 keeps the relation network of the --from model, which must "
            "have the data's relations.\nGive such a model, or train for an epoch or more."
        )
    tagger_data = data
    if kept and not settings.check:
        tagger_data, data = with_rehearsal(data, labels, kept, settings)
    return Job(settings, data, tagger_data, labels, old, kept, index, cache)
