"""What the relation network learns from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from torch import Tensor

from kgbuild.labelled.given_entities import judge_given_entities, with_sentences
from kgbuild.labelled.metrics import best_f1
from kgbuild.models.backends.torch import TorchBackend
from kgbuild.models.batches import collate, passage_input
from kgbuild.models.heads import Input, Targets, head_of
from kgbuild.models.network import Network
from kgbuild.models.scorer import Scorer
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import Analysis
from kgbuild.train.augment import vary_knowledge
from kgbuild.train.bags import Bags
from kgbuild.train.imitation import OldRelations
from kgbuild.train.mix import Mix
from kgbuild.train.settings import RelationSchedule

_MOST_PASSAGES = 8  # bounds a step's memory, whatever the length of a document


@dataclass(frozen=True)
class Example:
    """The inputs of which any one may state a fact."""

    document: Analysis
    inputs: Sequence[Input]

    @property
    def may_state_a_fact(self) -> bool:
        """False only where labels say which sentences state facts, and it holds none of them."""
        document = self.document
        starts = [slot.span[0] for item in self.inputs for slot in item.slots]
        stated = (finding.stated_at for finding in document.findings if not finding.doubtful)
        return not document.has_references or any(
            not span
            or sum(span[0] <= start < span[1] for start in starts) > 1
            or span[0] <= max(starts) < span[1]
            for span in stated
        )

    @property
    def size(self) -> int:
        return len(self.inputs) * max(len(item.row.tokens) for item in self.inputs)


@dataclass
class RelationTask:
    network: Network
    scorer: Scorer
    properties: Mapping[str, Property]
    mix: Mix
    held_out: Sequence[Analysis]
    schedule: RelationSchedule
    old: OldRelations | None = None

    def examples(self, random: Random) -> list[Example]:
        schedule = self.schedule
        knowledge = [e.branches for d in self.mix.documents for e in d.entities if e.branches]
        examples: list[Example] = []
        for document in self.mix.draw("relations", random):
            if knowledge:
                document = vary_knowledge(
                    document, random, schedule.knowledge_share, schedule.wrong_links, knowledge
                )
            examples += (
                e
                for e in self._examples(with_sentences(document))
                if e.may_state_a_fact or random.random() < schedule.empty_passages
            )
        return examples

    def _examples(self, document: Analysis) -> Iterator[Example]:
        architecture = self.network.architecture
        inputs = [passage_input(architecture, p) for p in self.scorer.cut(document).passages]
        placed = {finding.triple for finding in document.findings if finding.stated_at}
        step = (
            1
            if document.has_references and placed.issuperset(document.relations)
            else _MOST_PASSAGES
        )
        if head_of(architecture).reads_one_pair:
            step, inputs = 1, [i for i in inputs if document.asks(*(s.entity for s in i.slots))]
        return (Example(document, inputs[i : i + step]) for i in range(0, len(inputs), step))

    def loss(self, examples: Sequence[Example]) -> Tensor:
        network, targets = self.network, list(map(self._targets, examples))
        if self.old:
            return self.old.loss(network, examples, targets)
        batch = collate(network.architecture, [item for e in examples for item in e.inputs])
        return network(network.tensors(batch), targets)

    def _targets(self, example: Example) -> Targets:
        bags = Bags(example.document, self.network.architecture, example.inputs)
        sizes, *arrays, undirected = bags.targets(self.properties)
        return Targets._make([sizes, *map(self.network.tensor, arrays), undirected])

    def score(self) -> float:
        backend = TorchBackend(self.network, 2048)
        judged = judge_given_entities(self.scorer, backend, self.properties, self.held_out)
        return best_f1(list(judged))[0]
