"""Gives a trained model its gate, from its own results on the held-out documents."""

from dataclasses import replace

from kgbuild.extract.gating import fit_gate
from kgbuild.extract.stages import Setup, Stages
from kgbuild.models.backends import usable_cores
from kgbuild.models.folder import TAGGER, Model, checksums
from kgbuild.train.partial_labels import read_by
from kgbuild.train.preparation import Job

GATE = "relations"
_LIKELY = 0.0  # the logit from which a finding's sentence must be read


def with_gate(model: Model, job: Job) -> Model:
    """A model that adds to another keeps its gates, and gets one for the data's relations."""
    tagger = model.tagger
    if not tagger or (not tagger.gates and (job.kept or not job.settings.gate)):
        return model
    labelled = {name for d in job.data.mix.documents for _, name, _ in d.relations}
    documents = job.data.all_held_out if job.settings.gate else []
    stages = Stages(Setup(model, index=job.index, gate=False, threads=usable_cores()))
    read = [
        replace(
            found,
            findings=tuple(
                f for f in found.findings if f.logit > _LIKELY and f.relation in labelled
            ),
        )
        for found in read_by(stages, documents)
    ]
    name = " ".join(sorted(labelled)) if job.kept else GATE
    fit_gate(model.folder / TAGGER, name, read, alone=not job.kept)
    return Model(model.folder, model.manifest.model_copy(update={"files": checksums(model.folder)}))
