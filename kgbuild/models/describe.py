"""`kgbuild info`: what a model knows."""

from collections.abc import Mapping

from kgbuild.models.folder import CARD_FILE, Model


def describe(model: Model) -> str:
    manifest, architecture = model.manifest, model.architecture
    type_names = {iri: name for name, iri in manifest.types.items()}
    reads_graph = any(a and a.knowledge_tokens for a in (model.tagger, architecture))
    lines = [
        f"Model: {manifest.name} ({architecture.head} on {architecture.encoder.name})",
        f"Licence: {manifest.licence}",
        f"Card: {model.folder / CARD_FILE}",
        f"Default --min-confidence: {manifest.threshold}",
        f"Reads with an input graph (K-BERT): {'yes' if reads_graph else 'no'}",
        f"Weighs facts by an input graph: {'yes' if manifest.prior.moves_facts else 'no'}",
        f"Entity types: {', '.join(manifest.types)}",
        "",
        "Scores on held-out documents:",
        *(f"  {name}: {_scores(scores)}" for name, scores in manifest.scores.items()),
        "",
        f"{len(manifest.relations)} relations:",
    ]
    for name, prop in sorted(model.properties.items(), key=lambda item: item[1].label):
        ends = (
            "|".join(sorted(type_names.get(iri, iri) for iri in classes)) or "any"
            for classes in (prop.domain, prop.range)
        )
        notes = [" -> ".join(ends)]
        if prop.qualifiers:
            notes.append(f"with {', '.join(sorted(prop.qualifiers))}")
        if scores := manifest.relation_scores.get(name):
            notes.append(_scores(scores))
        if name in manifest.estimated_precision:
            notes.append(f"taught, estimated precision {manifest.estimated_precision[name]:.2f}")
        if name in manifest.thresholds:
            notes.append(f"written from a confidence of {manifest.thresholds[name]} by default")
        if name in manifest.switched_off:
            notes.append(
                "off by default for low precision; an --ontology that names it turns it on"
            )
        lines.append(f"  {prop.label} <{prop.iri}>\n      {'; '.join(notes)}")
    return "\n".join(lines)


def _scores(scores: Mapping[str, float]) -> str:
    return (
        f"precision {scores['precision']:.2f}, recall {scores['recall']:.2f}, "
        f"F1 {scores['f1']:.2f} ({scores['gold']:.0f} labelled)"
    )
