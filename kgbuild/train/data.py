"""Reads and checks a training job's data, and holds some of it out."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from kgbuild.errors import UsageError
from kgbuild.labelled.formats import read_labelled
from kgbuild.records.analysis import Analysis
from kgbuild.train.augment import Renamer
from kgbuild.train.mix import Mix
from kgbuild.train.settings import TrainSettings

_MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Data:
    mix: Mix
    held_out: Mapping[str, Sequence[Analysis]]  # by data set

    @property
    def all_held_out(self) -> list[Analysis]:
        return [document for documents in self.held_out.values() for document in documents]

    def map(self, change: Callable[[Sequence[Analysis]], list[Analysis]]) -> "Data":
        parts = [(part, change(documents)) for part, documents in self.mix.parts]
        held_out = {name: change(documents) for name, documents in self.held_out.items()}
        return Data(replace(self.mix, parts=parts), held_out)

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


def load_data(settings: TrainSettings) -> Data:
    if not settings.data:
        raise UsageError("No training data.\nName a file of labelled documents: kgbuild train DATA")
    paths = ", ".join(part.path for part in settings.parts)
    parts = [(part, read_labelled(part.path)) for part in settings.parts]
    held_out = {_name(path): read_labelled(path) for path in settings.dev}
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
    return Data(Mix(parts, Renamer(training, read_names(settings.names))), held_out)


def _name(path: str) -> str:
    return re.sub(r"(\.\w+)+$", "", Path(path).name) or path


def read_names(path: str | None) -> dict[str, list]:
    try:
        return dict(json.loads(Path(path).read_bytes())) if path else {}
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"{path}: {error}\n`names` is a JSON object of word lists.") from error


def _hold_out(
    documents: Sequence[Analysis], share: float, random: Random
) -> tuple[list[Analysis], list[Analysis]]:
    """Copies of a text stay together, and every relation keeps an example to learn from."""
    texts = list(dict.fromkeys(document.text for document in documents))
    count = min(max(1, round(share * len(texts))), _MOST_HELD_OUT, len(texts) // 2)
    held = set(random.sample(texts, count))
    learned = {p for d in documents if d.text not in held for _, p, _ in d.relations}
    held -= {d.text for d in documents if any(p not in learned for _, p, _ in d.relations)}
    return [d for d in documents if d.text not in held], [d for d in documents if d.text in held]
