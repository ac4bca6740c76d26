"""Reads and checks a training job's data, and holds some of it out."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from kgbuild.english.names import tidy
from kgbuild.errors import UsageError
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.labelled.document import Labelled
from kgbuild.labelled.formats import read_labelled
from kgbuild.records.analysis import Named
from kgbuild.train.augment import Renamer
from kgbuild.train.mix import Mix
from kgbuild.train.settings import TrainSettings

_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Data:
    mix: Mix
    held_out: Mapping[str, Sequence[Labelled]]  # by data set

    @property
    def all_held_out(self) -> list[Labelled]:
        return [document for documents in self.held_out.values() for document in documents]

    def describe(self) -> str:
        training = self.mix.documents
        lines = [f"{len(training):,} documents to train on, {len(self.all_held_out):,} held out"]
        for title, names in (
            ("mentions", (mention.type for d in training for mention in d.mentions)),
            ("facts", (predicate for d in training for _, predicate, _ in d.relations)),
        ):
            counts = Counter(names)
            listed = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
            lines.append(f"{counts.total():,} {title}: {listed}")
        return "\n".join(lines)


def load_data(settings: TrainSettings, index: Path | None) -> Data:
    if not settings.data:
        raise UsageError("No training data.\nName a file of labelled documents: kgbuild train DATA")
    paths = ", ".join(part.path for part in settings.parts)
    parts = [(part, with_knowledge(read_labelled(part.path), index)) for part in settings.parts]
    held_out = {_name(path): with_knowledge(read_labelled(path), index) for path in settings.dev}
    if not any(document.relations for _, documents in parts for document in documents):
        raise UsageError(
            f"{paths}: from line 1 to the end, no document has a relation.\n"
            "Label some relations: a model cannot learn them from entities alone."
        )
    if not held_out:
        for number, (part, documents) in enumerate(parts):
            kept, held = _hold_out(documents, settings.held_out, Random(settings.seed))
            parts[number] = part, kept
            held_out[_name(part.path)] = [*held_out.get(_name(part.path), ()), *held]
    if not any(document.relations for documents in held_out.values() for document in documents):
        raise UsageError(
            f"{', '.join(settings.dev) or paths}: no held-out document has a relation to judge "
            "training by.\nLabel more documents, or give some with relations as --dev."
        )
    training = [document for _, documents in parts for document in documents]
    return Data(Mix(parts, Renamer(training, _names(settings.names))), held_out)


def _name(path: str) -> str:
    return re.sub(r"(\.\w+)+$", "", Path(path).name) or path


def _names(path: str | None) -> dict[str, list]:
    try:
        return dict(json.loads(Path(path).read_bytes())) if path else {}
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"{path}: {error}\n`names` is a JSON object of word lists.") from error


def _hold_out(
    documents: Sequence[Labelled], share: float, random: Random
) -> tuple[list[Labelled], list[Labelled]]:
    """Copies of a text stay together, and every relation keeps an example to learn from."""
    texts = list(dict.fromkeys(document.text for document in documents))
    count = min(max(1, round(share * len(texts))), _MOST_HELD_OUT, len(texts) // 2)
    held = set(random.sample(texts, count))
    learned = {p for d in documents if d.text not in held for _, p, _ in d.relations}
    held -= {d.text for d in documents if any(p not in learned for _, p, _ in d.relations)}
    return [d for d in documents if d.text not in held], [d for d in documents if d.text in held]


def with_knowledge(documents: list[Labelled], index: Path | None) -> list[Labelled]:
    """Link the labelled entities to an input graph, as a run links those that it finds."""
    if not index:
        return documents
    types = sorted({entity.type for document in documents for entity in document.entities})
    linker = Linker(KnowledgeIndex(index), types)

    def linked(document: Labelled) -> Labelled:
        named = []
        for entity in document.entities:
            names = sorted({tidy(document.text[start:end]) for start, end in entity.mentions})
            named.append(Named(entity.type, max(names, key=len), entity.mentions, tuple(names)))
        pairs = zip(document.entities, linker.link(document.text, named), strict=True)
        entities = (replace(e, branches=link.branches) if link else e for e, link in pairs)
        return replace(document, entities=tuple(entities))

    return list(map(linked, documents))
