"""Turns settings into what extraction and merging need, refusing bad ones before any work."""

import importlib.metadata
import json
from dataclasses import dataclass, replace
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.errors.redaction import shown
from kgbuild.extract.floors import FLOOR
from kgbuild.extract.stages import VERSION, Setup
from kgbuild.graph.corrections.table import read_corrections
from kgbuild.graph.merge import MergeSettings
from kgbuild.io.digest import digest
from kgbuild.models.backends import type_pairs
from kgbuild.models.folder import (
    ENTITIES,
    LEAST_TRUSTED,
    ONTOLOGY_FILE,
    RELATIONS,
    Model,
    checksum,
    open_model,
)
from kgbuild.ontology.matching import Rules
from kgbuild.ontology.terms import read_ontology
from kgbuild.pipeline.settings import RunSettings
from kgbuild.records.period import Period


@dataclass(frozen=True)
class Plan:
    setup: Setup
    merging: MergeSettings
    warnings: tuple[str, ...]

    def with_index(self, index: Path) -> "Plan":
        return replace(self, setup=replace(self.setup, index=index))

    @property
    def fingerprint(self) -> str:
        """Of all that affects a score shard, and nothing that is applied at the merge."""
        return self._fingerprint(self.setup.index)

    @property
    def scorer(self) -> str:
        """The same, less the input graph."""
        return self._fingerprint(None)

    def choices(self, settings: RunSettings) -> dict[str, str]:
        """A digest of each thing beside the documents that decides the facts."""
        merging = self.merging
        rows = merging.corrections.rows if merging.corrections else ()
        chosen = {
            "model": self.scorer,
            "threshold": [merging.threshold, sorted(merging.thresholds.items())],
            "ontology": sorted(map(repr, merging.rules.rules)),
            "input graph": self.setup.index and self.setup.index.name,
            "corrections": [replace(row, line=0) for row in rows],
            "--only-new": settings.only_new,
            "--add-known": settings.add_known,
            "fields": [settings.text_field, settings.subject_field],
        }
        return {name: digest(repr(value)) for name, value in chosen.items()}

    def _fingerprint(self, index: Path | None) -> str:
        setup, model = self.setup, self.setup.model
        calibration = model.manifest.calibration
        choices = [
            # Format 1 fingerprinted these three, and its work folders must keep their scores.
            {"slope": calibration.slope, "intercept": calibration.intercept, "untied": 0.0}
            | calibration.by_relation,
            model.manifest.language,
            model.adjective_types,
            sorted(type_pairs(model) or ()),
            setup.max_mentions,
            index and index.name,
        ]
        decisive = (
            p.qualifiers or p.functional or p.within_sentence for p in model.properties.values()
        )
        if any(decisive):  # the group stage reads these from the ontology
            choices.append(checksum(model.folder / ONTOLOGY_FILE))
        if calibration.slopes:
            choices.append(calibration.slopes)
        if calibration.name_doubt:
            choices.append({"name_doubt": calibration.name_doubt})
        if model.manifest.prior.moves_facts:
            choices.append(model.manifest.prior.model_dump())
        return digest(setup.detector, json.dumps(choices), *model.checksums(RELATIONS))


def make_plan(settings: RunSettings) -> Plan:
    model = open_model(settings.model)
    manifest = model.manifest
    if wrong := set(settings.entity_types.values()) - set(manifest.types):
        raise UsageError(
            f"entity_types: the model has no type {min(wrong)}.\n"
            f"Its types are {', '.join(manifest.types)}."
        )
    if (settings.only_new or settings.add_known) and not settings.kg:
        raise UsageError("--only-new and --add-known need an input graph.\nName one with --kg.")
    period = Period(settings.since, settings.until)
    if period.is_backwards:
        raise UsageError(f"--since {period.since} is after --until {period.until}.\nSwap them.")
    setup = Setup(
        model,
        settings.entities,
        settings.entity_types,
        max_mentions=settings.max_mentions,
        gate=settings.gate,
        detector=_detector_fingerprint(model, settings),
        batch_tokens=settings.batch_tokens,
    )
    rules, warnings = _rules(model, settings.ontology)
    threshold = manifest.threshold if settings.min_confidence is None else settings.min_confidence
    warnings += [
        f"{model.properties[name].label} was not learnt well: its estimated precision is "
        f"{precision:.2f}. Answer more questions with `kgbuild teach`."
        for name, precision in manifest.estimated_precision.items()
        if precision < LEAST_TRUSTED and any(rule.relation == name for rule in rules.rules)
    ]
    if threshold < FLOOR:
        warnings.append(f"Findings under a confidence of {FLOOR} are never kept.")
    merging = MergeSettings(
        rules,
        threshold,
        settings.base,
        switched_off=() if settings.ontology else manifest.switched_off,
        thresholds=manifest.thresholds if settings.min_confidence is None else {},
        memory_mb=settings.merge_memory_mb,
        corrections=read_corrections(settings.corrections) if settings.corrections else None,
        period=period,
    )
    return Plan(setup, merging, tuple(warnings))


def _rules(model: Model, ontology: str | None) -> tuple[Rules, list[str]]:
    if not ontology:
        return model.rules(), []
    target = read_ontology(ontology, model.ontology)
    rules = model.rules(target)
    missing = ", ".join(f"{prop.label} <{prop.iri}>" for prop in rules.unmatched)
    teach = (
        f"To add a relation, run `kgbuild teach CORPUS --ontology {shown(ontology)} --out MODEL`."
    )
    if not rules.rules:
        raise UsageError(
            f"{ontology}: the model can extract none of its properties ({missing or 'none found'})."
            "\nA property matches by its IRI or by owl:equivalentProperty, within the model's "
            f"domains and ranges. `kgbuild info` lists the model's.\n{teach}"
        )
    warnings = [f"The model cannot extract {missing}. {teach}"] if missing else []
    if target.imports:
        warnings.append(f"Imports are never fetched: {', '.join(sorted(target.imports))}.")
    if rules.unchecked:
        warnings.append(
            f"No entity type is tied to {', '.join(rules.unchecked)}, so domains and ranges that "
            "name them are not checked. Tie them with owl:equivalentClass or rdfs:subClassOf."
        )
    return rules, warnings


def _detector_fingerprint(model: Model, settings: RunSettings) -> str:
    name = settings.entities
    if name is None and not model.finds_entities:
        raise UsageError(
            f"{model.folder}: this model finds no entities.\nAdd a pipeline with --entities."
        )
    if name is None:
        pipeline = model.checksums(ENTITIES)
    elif Path(name).is_dir():
        files = (path for path in Path(name).rglob("*") if "__pycache__" not in path.parts)
        pipeline = [checksum(path) for path in sorted(files) if path.is_file()]
    else:
        try:
            pipeline = [name, importlib.metadata.version(name)]
        except (importlib.metadata.PackageNotFoundError, ValueError):
            raise UsageError(
                f"{name}: no spaCy package or folder of this name.\n"
                "Install it (`python -m spacy download NAME`), or give a pipeline's folder."
            ) from None
    choices = [
        VERSION,
        list(model.manifest.types),
        sorted(settings.entity_types.items()),
    ]
    if name is None and model.tagger and model.tagger.gates and not settings.gate:
        choices.append("no gate")
    return digest(json.dumps(choices), *pipeline)
