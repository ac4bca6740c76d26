"""A finished analysis as a row of a score shard."""

import json
from dataclasses import replace
from typing import Any

from kgbuild.english.countries import ADJECTIVES
from kgbuild.extract.excerpts import Excerpt, evidence_of
from kgbuild.extract.floors import FLOOR
from kgbuild.extract.link import as_country
from kgbuild.extract.spells import spell_of
from kgbuild.extract.stages import Setup
from kgbuild.graph.keys import former_keys, key_of
from kgbuild.io.digest import digest
from kgbuild.models.folder import Model
from kgbuild.records.analysis import Analysis, Entity


def score_row(analysis: Analysis, setup: Setup) -> dict[str, Any]:
    """The analysis's id is its `content`."""
    model, body = setup.model, analysis.body
    entities: dict[tuple[int, str | None], int] = {}
    excerpts: dict[tuple[int, int], int] = {}
    facts = []
    for finding in analysis.findings:
        confidence = model.manifest.calibration.confidence(finding.logit, finding.relation)
        if confidence < FLOOR or not (excerpt := evidence_of(analysis, finding)):
            continue
        is_adjective = analysis.entities[finding.object].label.casefold() in ADJECTIVES
        as_written = model.adjective_types.get(finding.relation) if is_adjective else None
        spells = (spell_of(analysis, words).to_json() for words in finding.spells)
        qualifiers = list(filter(None, spells))
        facts.append(
            {
                "subject": entities.setdefault((finding.subject, None), len(entities)),
                "relation": finding.relation,
                "object": entities.setdefault((finding.object, as_written), len(entities)),
                "confidence": confidence,
                "excerpt": excerpts.setdefault(excerpt[:2], len(excerpts)),
                "qualifiers": json.dumps(qualifiers) if qualifiers else None,
            }
            | offset_columns(excerpt.shifted(-body))
        )
    text = analysis.text[body:]
    own = digest(text)
    former = former_keys(analysis.entities, own)
    return {
        "content": analysis.id,
        "detector": setup.detector,
        "words": len(text.split()),
        "counts": sorted((+analysis.counts).items()),
        "mentions": list(map(tuple, analysis.detected)),
        "doubts": list(map(tuple, analysis.doubts)),
        "terms": terms_digest(analysis),
        "passed_over": sorted(analysis.passed_over),
        "entities": [
            _entity(analysis.entities[n], model, kind, own) | {"former_keys": former[n]}
            for n, kind in entities
        ],
        "excerpts": [(a - body, b - body, analysis.text[a:b]) for a, b in excerpts],
        "facts": facts,
    }


def terms_digest(analysis: Analysis) -> str | None:
    return digest(repr(analysis.terms)) if analysis.terms else None


def offset_columns(excerpt: Excerpt) -> dict[str, Any]:
    return {
        "subject_start": excerpt.subject[0],
        "subject_end": excerpt.subject[1],
        "object_start": excerpt.object[0],
        "object_end": excerpt.object[1],
        "subject_name": excerpt.subject_name,
        "object_name": excerpt.object_name,
    }


def _entity(entity: Entity, model: Model, as_written: str | None, text: str) -> dict[str, Any]:
    if as_written:
        entity = replace(entity, type=as_written, kind=model.kinds[as_written], link=None)
    entity = as_country(entity)
    link = entity.link
    return {
        "key": key_of(entity, text),
        "link": link and link.iri,
        "type": entity.type,
        "label": link.label if link else entity.label,
        "names": entity.names,
        "value": entity.value,
        "datatype": entity.datatype,
    }
