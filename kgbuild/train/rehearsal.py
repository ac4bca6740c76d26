"""The text on which an old model shows what it knows, for a new one to imitate."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from kgbuild.english import rehearsal as english
from kgbuild.errors import UsageError
from kgbuild.extract.stages import Setup, Stages
from kgbuild.io.progress import log, progress
from kgbuild.labelled.formats import read_labelled
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.models.folder import Model
from kgbuild.records.analysis import Analysis
from kgbuild.train.augment import Renamer
from kgbuild.train.data import Data, read_names
from kgbuild.train.labels import Labels
from kgbuild.train.mix import Mix
from kgbuild.train.partial_labels import filled_in, masked, read_by
from kgbuild.train.settings import MOST_EPOCHS, Part, TrainSettings

# Nobody labelled the new relations in this text. They are rare there, and a network that saw no
# such text without them would find them in it.
_NEW_COVERAGE = 0.3
_JOINED = 0.3  # so that single sentences also make long passages with many names


def with_rehearsal(
    data: Data, labels: Labels, old: Model, settings: TrainSettings
) -> tuple[Data, Data]:
    """The data for the tagger, and with the old model's mentions for the relation network."""
    new_types = [name for name in labels.types if name not in old.manifest.types]
    data = data.map(lambda source: masked(source, old, new_types))
    coverage = {n: _NEW_COVERAGE for n in labels.relations if n not in old.manifest.relations}
    sources = _sources(old)
    words = settings.rehearsal * data.mix.words("relations") / len(sources)
    epochs = max(s.epochs or MOST_EPOCHS * (s.epochs is None) for s in settings.schedules)
    parts = list(data.mix.parts)
    for name, documents in sources.items():
        sample = [
            Analysis(d.id, d.text, () if old.finds_entities else d.entities, (), coverage)
            for d in _sample(documents, words * epochs, Random(settings.seed))
        ]
        if sample:
            passes = max(words / sum(len(d.text.split()) for d in sample), 1 / len(sample))
            part = Part(
                path=name, entities=passes, relations=passes, rename=settings.rename, join=_JOINED
            )
            parts.append((part, [replace(d, types=tuple(new_types)) for d in sample]))
    tagged = replace(data, mix=replace(data.mix, parts=parts))
    paired = _filled_in(tagged, old) if old.finds_entities else tagged
    renamer = Renamer(paired.mix.documents, read_names(settings.names))
    return (
        replace(tagged, mix=Mix(tagged.mix.parts, renamer)),
        replace(paired, mix=Mix(paired.mix.parts, renamer)),
    )


def _filled_in(data: Data, old: Model) -> Data:
    stages = Stages(Setup(old, device=choose_device("auto"), threads=usable_cores()))
    total = sum(len(d.text) for d in [*data.mix.documents, *data.all_held_out])
    done = 0
    with progress(f"Reading with {old.manifest.name}") as advance:

        def fill(documents: Sequence[Analysis]) -> Iterator[Analysis]:
            nonlocal done
            for document, found in zip(documents, read_by(stages, documents), strict=True):
                yield filled_in(document, found)
                done += len(document.text)
                advance(done / total)

        return data.map(lambda documents: list(fill(documents)))


def _sources(old: Model) -> dict[str, list[Analysis]]:
    """The text of its own training data, where that is still to be found, and general English."""
    name = old.manifest.name
    earlier = list(_earlier_data(old))
    sources = {f"rehearsal: the text that {name} learned from": earlier} if earlier else {}
    if old.manifest.language == english.LANGUAGE or not earlier:
        texts = enumerate(english.general_texts())
        sources["rehearsal: general English"] = [Analysis(str(n), text) for n, text in texts]
    if old.manifest.language != english.LANGUAGE and not earlier:
        log.warning(
            "The data that %s was trained on was not found, so it can rehearse its labels only on "
            "the new text and on general English. If those never show them, it may forget them: "
            "then add some of that data to the command.",
            name,
        )
    return sources


def _earlier_data(old: Model) -> Iterator[Analysis]:
    for path in ((old.folder / place).resolve() for place in old.manifest.data):
        with suppress(UsageError):  # it has moved or changed since
            yield from () if old.folder.is_relative_to(path) else read_labelled(str(path))


def _sample(documents: Sequence[Analysis], words: float, random: Random) -> Iterator[Analysis]:
    for document in random.sample(documents, len(documents)):
        if words > 0:
            yield document
            words -= len(document.text.split())
