"""Builds each network for a job's labels, with what it learns from."""

from pathlib import Path

from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.models.architecture import (
    ENDED,
    SAME,
    SPELL,
    VALUE_CHANNELS,
)
from kgbuild.models.heads import TAGGER
from kgbuild.models.network import Network
from kgbuild.models.scorer import Scorer, referable
from kgbuild.models.weights import load_network
from kgbuild.records.analysis import REFERENCE, ROLE
from kgbuild.train.entity_task import EntityTask
from kgbuild.train.gate import GATE, gated
from kgbuild.train.imitation import OldRelations, OldTagger
from kgbuild.train.initial_network import hold_still, initial_network
from kgbuild.train.loop import make_accelerator
from kgbuild.train.preparation import Job
from kgbuild.train.relation_task import RelationTask
from kgbuild.train.terms import TermDrawer

TERM_TOKENS = 12


def entity_task(job: Job, source: str | Path, old: Network | None) -> EntityTask:
    schedule, data = job.settings.entities, job.tagger_data
    cues = {cue.type for document in data.mix.documents for cue in document.cues}
    cues |= set(old.architecture.types if old else ())
    types = (*job.labels.types, *sorted(cues & {REFERENCE, ROLE} - set(job.labels.types)))
    budget = schedule.knowledge_tokens
    if budget is None:
        budget = (old.architecture.knowledge_tokens if old else 0) or TERM_TOKENS * bool(job.index)
    gates = old.architecture.gates if old else (GATE,) * (job.settings.gate and not job.kept)
    network, tokenizer = initial_network(
        source,
        schedule,
        head=TAGGER,
        types=types,
        window=schedule.window,
        knowledge_tokens=budget,
        gates=gates,
        gate_types=old.architecture.gate_types if old else {},
    )
    kinds = job.labels.kinds
    spot = Linker(KnowledgeIndex(job.index), kinds, tagged=True).terms if job.index else None
    terms = TermDrawer.of(schedule, kinds, spot, data.mix.documents) if budget else None
    imitation = OldTagger(old, network) if old else None
    return EntityTask(network, tokenizer, data.mix, data.all_held_out, schedule, terms, imitation)


def relation_task(job: Job, source: str | Path, old: Network | None) -> RelationTask:
    schedule, documents = job.settings.relations, job.data.mix.documents
    links = old.architecture.links if old else ()
    references = any(document.has_references for document in documents)
    qualifiers = any(document.has_qualifiers for document in documents)
    reflexive = any(s == o for document in documents for s, _, o in document.relations)
    knows = any(entity.branches for document in documents for entity in document.entities)
    labelled = {name for document in documents for _, name, _ in document.relations}
    taught = tuple(
        name
        for name in (old.architecture.taught if old else ())
        if name in job.labels.relations and name not in labelled
    )
    budget = schedule.knowledge_tokens
    if budget is None or not knows:
        budget = old.architecture.knowledge_tokens if old else 0
    network, tokenizer = initial_network(
        source,
        schedule,
        head=job.settings.head,
        types=tuple(job.labels.types),
        relations=tuple(name for name in job.labels.relations if name not in taught),
        taught=taught,
        links=_links(references or SAME in links, qualifiers or ENDED in links),
        reflexive=reflexive or bool(old and old.architecture.reflexive),
        pair_width=schedule.pair_width if schedule.pooled else 0,
        knowledge_tokens=budget,
        **schedule.model_dump(
            include={"window", "width", "pooled", "mark_types", "max_distance", "hide_own_edges"}
        ),
    )
    if old:
        hold_still(network, old.architecture, {*labelled, *_links(references, qualifiers)})
    scorer = Scorer(network.architecture, tokenizer, carried_types=referable(job.labels.kinds))
    properties = job.labels.properties
    if schedule.distil and not old and isinstance(source, Path):
        old = load_network(source)[0].to(make_accelerator().device)
    stand_ins = job.labels.stand_ins
    imitation = OldRelations(old, network, stand_ins, properties, schedule.distil) if old else None
    mix = gated(job.data.mix, job.old) if schedule.gated and job.old else job.data.mix
    return RelationTask(
        network, scorer, properties, mix, job.data.all_held_out, schedule, imitation
    )


def _links(references: bool, qualifiers: bool) -> tuple[str, ...]:
    return (SAME,) * references + (*VALUE_CHANNELS.values(), ENDED, SPELL) * qualifiers
