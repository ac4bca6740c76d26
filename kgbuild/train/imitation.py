"""Holds a network to an old one's output wherever the labels say nothing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from kgbuild.models.architecture import ENDED, SAME, SPELL, VALUE_CHANNELS
from kgbuild.models.batches import collate
from kgbuild.models.heads import Input, Targets, head_of
from kgbuild.models.heads.tagger import tag_names
from kgbuild.models.network import Network
from kgbuild.models.windows import mark_names, plain_mark
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import Analysis

_TEMPERATURE = 1.5  # trained networks are too sure of themselves to show much at 1
_WEIGHT = 0.25  # of a pair of mentions, where a labelled fact has about an eighth
_GATE_WEIGHT = 0.02
_STATED = -2.0  # the logit from which some relation may hold


class OldTagger:
    def __init__(self, old: Network, new: Network) -> None:
        self._old, self.types = old, old.architecture.types
        tags = tag_names(new.architecture.types)
        self._tags = [tags.index(tag) for tag in tag_names(old.architecture.types)]
        marks = mark_names(old.architecture)
        as_old = (
            name if name in marks else plain_mark(name) for name in mark_names(new.architecture)
        )
        self._marks = new.tensor(np.array([marks.index(m) if m in marks else -1 for m in as_old]))

    def loss(
        self, batch: Mapping[str, Tensor], places: Tensor, words: Tensor, allowed: Tensor
    ) -> Tensor:
        """Among the old tags that the labels allow, and for the old gates.

        `words`: (words, tags and gates). `allowed`: (words, tags).
        """
        marks = self._marks[batch["marks"]]
        # An old tagger that never read terms is shown no branch.
        visible = batch["visible"] & ((marks[:, None] >= 0) | (marks[..., None] < 0))
        with torch.no_grad():
            plain = {**batch, "marks": marks.clamp(min=0), "visible": visible}
            before = self._old(plain).float().flatten(0, 1)[places]
        tags = len(self._tags)
        wanted, given = (
            (logits / _TEMPERATURE).masked_fill(~allowed[:, self._tags], -1e4).log_softmax(1)
            for logits in (before[:, :tags], words[:, self._tags])
        )
        divergence = functional.kl_div(given, wanted, reduction="batchmean", log_target=True)
        drift = (words[:, allowed.shape[1] :] - before[:, tags:]).square().sum(1).mean()
        return divergence * _TEMPERATURE**2 + _GATE_WEIGHT * drift


class OldRelations:
    def __init__(
        self,
        old: Network,
        new: Network,
        stand_ins: Mapping[str, str],
        properties: Mapping[str, Property],
        everywhere: bool = False,
    ) -> None:
        """`stand_ins` has an old type for new ones. `everywhere`: also where labels speak."""
        self._old, self._everywhere = old, everywhere
        self._qualified = [name for name, prop in properties.items() if prop.qualifiers]
        self._head = head_of(old.architecture)
        before, now = old.architecture.outputs, new.architecture.outputs
        self._now = {name: now.index(name) for name in before if name in now}
        self._before = list(map(before.index, self._now))
        self._values = [self._now[n] for n in (*VALUE_CHANNELS.values(), SPELL) if n in self._now]
        marks = {name: row for row, name in enumerate(self._head.marks(old.architecture))}
        types = tuple(stand_ins.get(name, name) for name in new.architecture.types)
        as_old = self._head.marks(new.architecture.model_copy(update={"types": types}))
        self._marks = torch.tensor([marks.get(name, 0) for name in as_old])
        with torch.no_grad():  # so a new type starts as the old one that it is a kind of
            new.encoder.marks.weight.copy_(old.encoder.marks.weight[self._marks])

    def loss(self, network: Network, examples: Sequence[Any], targets: Sequence[Targets]) -> Tensor:
        """The labels' loss and the imitation's, from one pass of the new encoder."""
        inputs = [item for example in examples for item in example.inputs]
        batch = network.tensors(collate(network.architecture, inputs))
        states = network.states(batch)
        now = self._head.odds(torch, network.architecture, network.read(states, batch))
        before = self._before_training(inputs)
        free = torch.zeros_like(now, dtype=torch.bool)
        rows = iter(free)
        for example, one in zip(examples, targets, strict=True):
            silent = self._silent(example.document, one).split([n * n for n in one.sizes], 1)
            for item, size, cells in zip(example.inputs, one.sizes, silent, strict=True):
                row = next(rows)[:, :size, :size]
                row[: len(cells)], row[len(cells) :] = cells.unflatten(1, (size, size)), True
                if SAME in self._now:  # it only ever points to a name
                    is_cue = [slot.entity >= len(example.document.entities) for slot in item.slots]
                    row[self._now[SAME], :, is_cue] = False
        if not network.architecture.reflexive:
            free.diagonal(0, 2, 3).fill_(False)
        if ENDED in self._now:  # it means something only where a relation holds
            stated = before[:, : len(self._old.architecture.relations)].amax(1) > _STATED
            free[:, self._now[ENDED]] &= stated
        places = list(self._now.values())
        free, now = free[:, places], now[:, places]
        wanted = (before[:, self._before][free] / _TEMPERATURE).sigmoid()
        given = now[free] / _TEMPERATURE
        imitation = functional.binary_cross_entropy_with_logits(given, wanted, reduction="sum")
        imitation = imitation - (torch.special.entr(wanted) + torch.special.entr(1 - wanted)).sum()
        imitation = imitation * _WEIGHT * _TEMPERATURE**2
        return network.read(states, batch, targets) + imitation

    @torch.no_grad()
    def _before_training(self, inputs: Sequence[Input]) -> Tensor:
        batch = collate(self._old.architecture, inputs)
        batch["marks"] = self._marks.numpy()[batch["marks"]]
        return self._head.odds(torch, self._old.architecture, self._old(self._old.tensors(batch)))

    def _silent(self, document: Analysis, targets: Targets) -> Tensor:
        """Where the labels say nothing: (channels, cells)."""
        if not all(map(document.covers, self._qualified)):
            # A date or a role with no label may belong to a fact of a relation that has none.
            targets.coverage[targets.bags[self._values]] = 0
        return ~(targets.true | (targets.coverage > 0))[targets.bags] | self._everywhere
