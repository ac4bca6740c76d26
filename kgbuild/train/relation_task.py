"""What REDN and R-BERT learn from, and their losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgbuild.labelled.document import Labelled
from kgbuild.labelled.given_entities import judge_given_entities, labelled_passages
from kgbuild.labelled.metrics import best_f1
from kgbuild.models import redn
from kgbuild.models.batches import Input, collate, passage_input
from kgbuild.models.network import Network
from kgbuild.models.scorer import Scorer
from kgbuild.models.torch_backend import TorchBackend
from kgbuild.train.augment import vary_knowledge
from kgbuild.train.mix import Mix
from kgbuild.train.settings import RelationSchedule

_SHARPNESS = 2.0  # training pools mention pairs softly, but close to the maximum that scoring uses


@dataclass(frozen=True)
class Example:
    """A whole document for REDN, since any of its passages may state a fact; a pair for R-BERT."""

    document: Labelled
    inputs: Sequence[Input]

    @property
    def size(self) -> int:
        return len(self.inputs) * max(len(item.row.tokens) for item in self.inputs)


@dataclass
class RelationTask:
    network: Network
    scorer: Scorer
    mix: Mix
    held_out: Sequence[Labelled]
    schedule: RelationSchedule

    def examples(self, random: Random) -> list[Example]:
        spec, schedule = self.network.spec, self.schedule
        knowledge = [e.branches for d in self.mix.documents for e in d.entities if e.branches]
        examples = []
        for document in self.mix.draw("relations", random):
            if knowledge:
                document = vary_knowledge(
                    document, random, schedule.knowledge_share, schedule.wrong_links, knowledge
                )
            inputs = [passage_input(spec, p) for p in labelled_passages(self.scorer, document)]
            if spec.head == "rbert":
                examples += [
                    Example(document, [item])
                    for item in inputs
                    if document.asks(item.slots[0].entity, item.slots[1].entity)
                ]
            else:
                # Eight passages bound a step's memory, whatever the length of a document.
                examples += [Example(document, inputs[i : i + 8]) for i in range(0, len(inputs), 8)]
        return examples

    def loss(self, examples: Sequence[Example]) -> Tensor:
        network = self.network
        batch = network.tensors(collate(network.spec, [i for e in examples for i in e.inputs]))
        if network.spec.head == "rbert":
            return self._softmax_loss(network(batch).float(), examples)
        if not network.spec.pooled:
            return self._cell_loss(batch, examples)
        rows = iter(network(batch))
        losses = [self._pair_loss([next(rows) for _ in e.inputs], e) for e in examples]
        return torch.stack(losses).sum()

    def score(self) -> float:
        backend = TorchBackend(self.network, 2048)
        return best_f1(list(judge_given_entities(self.scorer, backend, self.held_out)))[0]

    def _targets(self, document: Labelled, pairs: np.ndarray) -> tuple[Tensor, Tensor]:
        """For pairs of entities, (pairs, 2): the labels and their coverage, (relations, pairs)."""
        names, reflexive = self.network.spec.relations, self.network.spec.reflexive
        labels = np.zeros((len(names), len(pairs)), bool)
        for subject, predicate, object_ in document.relations:
            labels[names.index(predicate)] |= (pairs == (subject, object_)).all(1)
            if document.undirected:
                labels[names.index(predicate)] |= (pairs == (object_, subject)).all(1)
        asked = np.array([(s != o or reflexive) and document.asks(s, o) for s, o in pairs.tolist()])
        coverage = np.outer([document.covers(name) for name in names], asked).astype(np.float32)
        return self.network.tensor(labels), self.network.tensor(coverage)

    def _pair_loss(self, logits: Sequence[Tensor], example: Example) -> Tensor:
        """Binary cross-entropy on pairs of entities, each pooled over its pairs of mentions."""
        sizes = [len(item.slots) for item in example.inputs]
        cells = torch.cat([x[:, :n, :n].flatten(1) for x, n in zip(logits, sizes, strict=True)], 1)
        pairs, index = np.unique(
            np.concatenate([_entity_pairs(item) for item in example.inputs]),
            axis=0,
            return_inverse=True,
        )
        group = self.network.tensor(index.reshape(-1))
        cells = cells.T * _SHARPNESS
        peak = cells.new_full((len(pairs), cells.shape[1]), -torch.inf)
        peak.scatter_reduce_(0, group[:, None].expand_as(cells), cells.detach(), "amax")
        total = torch.zeros_like(peak).index_add(0, group, (cells - peak[group]).exp())
        pooled = ((peak + total.log()) / _SHARPNESS).T
        labels, coverage = self._targets(example.document, pairs)
        # An unlabelled pair is false, or true and missed: -log(1 - coverage * sigmoid(x)).
        unlabelled = functional.softplus(pooled) - functional.softplus(
            pooled + (1 - coverage).clamp(min=1e-20).log()
        )
        losses = torch.where(labels, functional.softplus(-pooled), unlabelled)
        return losses.sum() / len(example.document.entities)

    def _cell_loss(self, batch: dict[str, Tensor], examples: Sequence[Example]) -> Tensor:
        """The paper's loss: binary cross-entropy on each cell where two mentions meet."""
        weights = dict(self.network.head.items())
        cells = redn.cell_logits(weights, *self.network.encoder(batch)).float()
        if_true = redn.block_means(functional.softplus(-cells), batch["pool"])
        if_false = redn.block_means(functional.softplus(cells), batch["pool"])
        losses = []
        for row, (example, item) in enumerate((e, i) for e in examples for i in e.inputs):
            n = len(item.slots)
            labels, coverage = self._targets(example.document, _entity_pairs(item))
            true, false = (x[row, :, :n, :n].flatten(1) for x in (if_true, if_false))
            losses.append(torch.where(labels, true, false * coverage).sum() / n)
        return torch.stack(losses).sum()

    def _softmax_loss(self, logits: Tensor, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy, where any class that agrees with the labels is right."""
        allowed = []
        for example in examples:
            a, b = (slot.entity for slot in example.inputs[0].slots)
            labels, coverage = self._targets(example.document, np.array([[a, b], [b, a]]))
            related = labels.any()
            if example.document.undirected:
                labels[:, 1] = False  # one class for the relation, or the two would share its odds
            classes = torch.where(related, labels, coverage < 0.5).flatten()
            allowed.append(torch.cat([~related[None], classes]))
        agreeing = logits.masked_fill(~torch.stack(allowed), -1e4)
        return (logits.logsumexp(1) - agreeing.logsumexp(1)).mean()


def _entity_pairs(item: Input) -> np.ndarray:
    """The two entities of each ordered pair of mentions: (mentions * mentions, 2)."""
    entities = np.array([slot.entity for slot in item.slots])
    return np.stack(np.meshgrid(entities, entities, indexing="ij"), -1).reshape(-1, 2)
