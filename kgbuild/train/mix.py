"""Draws one epoch's documents from several data sets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from kgbuild.records.analysis import Analysis
from kgbuild.train.augment import Renamer, join
from kgbuild.train.settings import Part


@dataclass(frozen=True)
class Mix:
    parts: Sequence[tuple[Part, Sequence[Analysis]]]
    renamer: Renamer

    @property
    def documents(self) -> list[Analysis]:
        return [document for _, documents in self.parts for document in documents]

    def words(self, task: Literal["entities", "relations"]) -> float:
        """The words in one epoch."""
        return sum(
            getattr(part, task) * sum(len(document.text.split()) for document in documents)
            for part, documents in self.parts
        )

    def draw(
        self, task: Literal["entities", "relations"], random: Random, invented: float = 0
    ) -> Iterator[Analysis]:
        for part, documents in self.parts:
            passes, share = divmod(getattr(part, task), 1)
            drawn = [*documents] * int(passes) + random.sample(
                documents, int(share * len(documents))
            )
            random.shuffle(drawn)
            while drawn:
                count = random.randint(2, 5) if random.random() < part.join else 1
                yield join(
                    [
                        self.renamer(document, random, invented)
                        if random.random() < part.rename
                        else document
                        for document in drawn[-count:]
                    ]
                )
                del drawn[-count:]
