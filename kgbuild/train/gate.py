"""The gate in training: fitted to a model's own results, and shown to its relation network."""

from dataclasses import replace
from itertools import compress

from kgbuild.extract.context import with_context
from kgbuild.extract.gating import fit_gate, stating
from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.given_entities import with_sentences
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.models.folder import TAGGER, Model, checksums
from kgbuild.models.tagging import Tagging
from kgbuild.records.analysis import Analysis
from kgbuild.train.mix import Mix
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
    fit_gate(model.folder / TAGGER, name, read, not job.kept, job.settings.gate_misses)
    return Model(model.folder, model.manifest.model_copy(update={"files": checksums(model.folder)}))


def gated(mix: Mix, old: Model) -> Mix:
    """So that the relation network learns from passages like those of a run, and sooner."""
    setup = Setup(old, device=choose_device("auto"), threads=usable_cores())
    tagging = Tagging(old.folder / TAGGER, setup.load(TAGGER))

    def with_gaps(document: Analysis) -> Analysis:
        split = with_sentences(document)
        if split.is_one_paragraph or not document.has_references:
            return document
        [found] = tagging([split])
        findings = tuple(replace(finding, doubtful=False) for finding in document.findings)
        needed = compress(split.sentences, stating(replace(split, findings=findings)))
        found = replace(found, passed_over=found.passed_over - {s[:2] for s in needed})
        passed_over = with_context(found, [*document.mentions, *document.cues], old.kinds)
        return replace(document, passed_over=passed_over)

    parts = [(p, list(map(with_gaps, some)) if p.relations else some) for p, some in mix.parts]
    return replace(mix, parts=parts)
