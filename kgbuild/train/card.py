"""The model card: a model folder's README."""

import json
from collections.abc import Mapping

from kgbuild.errors.redaction import redacted_values
from kgbuild.models.folder import Model
from kgbuild.train.data import Data
from kgbuild.train.settings import TrainSettings


def card(model: Model, data: Data, settings: TrainSettings) -> str:
    manifest = model.manifest
    head, encoder = model.architecture.head, model.architecture.encoder
    properties = model.ontology.properties
    by_relation = {
        f"{name} {properties[iri].label}".removeprefix(f"{name} " * (name == properties[iri].label))
        + " (off by default)" * (name in manifest.switched_off): manifest.relation_scores[name]
        for name, iri in manifest.relations.items()
        if name in manifest.relation_scores
    }
    sets = "\n".join(f"| `{part.path}` | {len(some):,} |" for part, some in data.mix.parts)
    kept = f"\n\n{len(manifest.kept)} of its relations come from the model that it adds to."
    notes = (settings.notes.strip() + kept * bool(manifest.kept)).strip()
    recipe = settings.model_dump(by_alias=True, exclude_defaults=True, exclude={"notes", "out"})
    return f"""# {manifest.name}

A kgbuild model: {head.upper()} on {encoder.layers} layers of `{encoder.name}`, \
with {len(manifest.relations)} relations and the entity types {", ".join(manifest.types)}.

Licence: {manifest.licence}

{notes}

## Scores

On held-out documents, at the default threshold of {manifest.threshold}, with the int8 weights.
Sets that mark every entity are scored from raw text, and others with their entities given.
These documents also chose the checkpoint, the calibration and the threshold, so expect a little
less on new text.

{_table("held-out set", manifest.scores)}

{_table("relation", by_relation)}

## Data

| training set | documents |
|---|---|
{sets}

## Recipe

The settings that differ from the defaults:

```json
{json.dumps(redacted_values(recipe), indent=1)}
```
"""


def _table(title: str, scores: Mapping[str, Mapping[str, float]]) -> str:
    rows = (
        f"| {name} | {s['precision']:.2f} | {s['recall']:.2f} | {s['f1']:.2f} "
        f"| {s['predicted']:.0f} | {s['gold']:.0f} |"
        for name, s in scores.items()
    )
    header = (
        f"| {title} | precision | recall | F1 | predicted | labelled |\n|---|---|---|---|---|---|"
    )
    return "\n".join([header, *rows])
