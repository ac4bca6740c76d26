"""Turns a document's labels into targets for the pairs of mentions that a network scores."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from kgbuild.models.architecture import ENDED, SAME, SPELL, VALUE_CHANNELS, Architecture
from kgbuild.models.heads import Input, Targets
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import LITERAL_KINDS, REFERENCE, Analysis, Finding, Span

_UNSTATED = 0.3  # the coverage where a true fact's ends meet, far from where it was labelled
_UNLISTED = 0.5  # of references that have no label: they may have been passed over
_LINK_WEIGHT = 0.3  # of each bag that is not about a relation between two entities
_PLACED_SCALE = 8  # stands for the number of entities, where each fact's sentence is known


class Bags:
    """At first each channel has one false bag for each two entities. Labels then make true ones."""

    def __init__(
        self, document: Analysis, architecture: Architecture, inputs: Sequence[Input]
    ) -> None:
        self._document, self._architecture = document, architecture
        self._channel = {name: index for index, name in enumerate(architecture.channels)}
        self._sizes = [len(item.slots) for item in inputs]
        self._slots = slots = [slot for item in inputs for slot in item.slots]
        owners = {span: n for n, e in enumerate(document.entities) for span in e.references}
        self._owner = np.array([owners.get(slot.span, slot.entity) for slot in slots])
        self._start = np.array([slot.span[0] for slot in slots])
        self._sentence = np.array([slot.sentence for slot in slots])
        firsts = np.cumsum([0, *self._sizes])
        cells = [
            np.indices((n, n)).reshape(2, -1) + first
            for n, first in zip(self._sizes, firsts, strict=False)
        ]
        self._one, self._other = np.concatenate(cells, 1)
        ends = np.stack([self._owner[self._one], self._owner[self._other]], 1)
        self._pairs, self._pair = np.unique(ends, axis=0, return_inverse=True)
        self._pair = self._pair.reshape(-1)
        count = len(self._channel)
        self._bags = np.arange(count)[:, None] * len(self._pairs) + self._pair
        self._coverage = np.zeros((count, len(self._pairs)), np.float32)
        self._weights = np.where(np.arange(count) < len(architecture.relations), 1, _LINK_WEIGHT)
        self._added: list[tuple[float, bool, float]] = []  # each bag's weight, truth and coverage

    def targets(self, properties: Mapping[str, Property]) -> Targets:
        document = self._document
        self._cover()
        self._facts()
        if document.has_references and SAME in self._channel:
            self._references()
        if document.has_qualifiers and ENDED in self._channel:
            allowed = {name: prop.qualifiers for name, prop in properties.items()}
            qualified = [f for f in document.findings if f.spells or allowed.get(f.relation)]
            self._values(qualified)
            timed = (f for f in qualified if "ended" in allowed.get(f.relation, ()))
            self._endings([finding for finding in timed if not finding.doubtful])
        weights, true, coverage = np.array(self._added).reshape(-1, 3).T
        placed = any(finding.stated_at for finding in document.findings) or document.has_references
        scale = _PLACED_SCALE if placed else max(len(document.entities), 1)
        return Targets(
            self._sizes,
            self._bags,
            np.append(np.zeros(self._coverage.size, bool), true > 0),
            np.append(self._coverage, coverage).astype(np.float32),
            (np.append(self._weights.repeat(len(self._pairs)), weights) / scale).astype(np.float32),
            document.undirected,
        )

    def _cover(self) -> None:
        document, architecture = self._document, self._architecture
        entities, reflexive = document.entities, architecture.reflexive
        pairs = self._pairs.tolist()
        asked = np.array([(s != o or reflexive) and document.asks(s, o) for s, o in pairs])
        if ENDED in self._channel and not document.has_qualifiers:
            # A value scores its fact's relation too, and such labels do not say which fact that is.
            asked &= [s < len(entities) and entities[s].kind not in LITERAL_KINDS for s, _ in pairs]
        covers = [document.covers(name) for name in architecture.relations] + [
            document.has_references if name == SAME else document.has_qualifiers and name != ENDED
            for name in architecture.links
        ]
        self._coverage[:] = np.outer(covers, asked)

    def _add(
        self, channel: str, cells: np.ndarray, true: bool, coverage: float = 1, weight: float = 0
    ) -> None:
        if cells.any():
            self._bags[self._channel[channel], cells] = self._coverage.size + len(self._added)
            self._added.append((weight or self._weights[self._channel[channel]], true, coverage))

    def _cells(self, subjects: np.ndarray, objects: np.ndarray) -> np.ndarray:
        return subjects[self._one] & objects[self._other]

    def _in_sentences(self, span: Span) -> np.ndarray:
        sentences = self._document.sentences
        first = bisect_right(sentences, span[0], key=lambda sentence: sentence.end)
        last = bisect_left(sentences, span[1], key=lambda sentence: sentence.start)
        return (first <= self._sentence) & (self._sentence < last)

    def _stating(self, entity: int, span: Span | None) -> np.ndarray:
        """An entity's mentions in these sentences, or else its last two before them."""
        own = self._owner == entity
        if not span or (own & self._in_sentences(span)).any():
            return own & self._in_sentences(span) if span else own
        before = np.unique(self._start[own & (self._start < span[0])])[-2:]
        return own & np.isin(self._start, before) if len(before) else own

    def _fact_cells(self, finding: Finding) -> np.ndarray:
        span = finding.stated_at
        cells = self._cells(
            self._stating(finding.subject, span), self._stating(finding.object, span)
        )
        return cells if not span or self._in_sentences(span).any() else cells & False

    def _facts(self) -> None:
        document = self._document
        found = defaultdict(list)
        for finding in document.findings:
            found[finding.triple].append(finding)
        for triple in document.relations:
            if all(finding.doubtful for finding in found[triple]):
                found[triple].append(Finding(*triple))
            if document.undirected:
                found[triple[::-1]].append(Finding(*triple[::-1]))
        for (subject, relation, object_), findings in found.items():
            if relation not in self._channel:
                continue
            cells = self._cells(self._owner == subject, self._owner == object_)
            if not cells.any():
                continue
            near = np.zeros(len(self._slots), bool)
            for finding in findings:
                near |= self._in_sentences(finding.stated_at) if finding.stated_at else True
            self._add(relation, cells, False, _UNSTATED * document.covers(relation))
            self._add(relation, cells & (near[self._one] | near[self._other]), False, 0)
            for finding in findings:
                if not finding.doubtful:
                    self._add(relation, self._fact_cells(finding), True)

    def _references(self) -> None:
        entities, slots = len(self._document.entities), self._slots
        is_name = np.array([slot.entity < entities for slot in slots])
        spellings = np.array([self._document.words(slot.span).casefold() for slot in slots])
        self._add(SAME, ~is_name[self._other], False, 0)
        for start, slot in {slot.span[0]: slot for slot in slots}.items():
            own = self._start == start
            owner = self._owner[own][0]
            if owner < entities:
                names = is_name & (self._owner == owner) & (spellings != spellings[own][0])
                names &= (self._start < start) | (slot.type == REFERENCE)
                self._add(SAME, self._cells(own, names), True)
            elif slot.type == REFERENCE:
                self._add(SAME, self._cells(own, is_name), False, _UNLISTED)

    def _values(self, findings: Sequence[Finding]) -> None:
        for finding in sorted(findings, key=lambda finding: not finding.doubtful):
            ends = np.isin(self._owner, finding.triple[::2])
            if (
                finding.doubtful
                and finding.stated_at
                and self._document.covers(finding.relation) == 1
            ):
                values = self._in_sentences(finding.stated_at) & ~ends
                for channel in VALUE_CHANNELS.values():
                    self._add(channel, self._cells(values, ends), False, 0)
                continue
            for spell in finding.spells:
                for name, span in spell.values.items():
                    for channel, end in self._ties(finding, name):
                        value = self._start == span[0]
                        self._add(channel, self._cells(value, self._owner == end), False, 0)
                        stating = self._cells(value, self._stating(end, span))
                        self._add(channel, stating, True, weight=_LINK_WEIGHT)
                for one, other in permutations(spell.values.values(), 2):
                    self._add(
                        SPELL, self._cells(self._start == one[0], self._start == other[0]), True
                    )

    def _ties(self, finding: Finding, name: str) -> Iterator[tuple[str, int]]:
        for channel in (VALUE_CHANNELS[name], finding.relation):
            yield from ((channel, end) for end in finding.triple[::2])

    def _endings(self, findings: Sequence[Finding]) -> None:
        """The facts of one pair share this channel, so it is trained only where they agree."""
        together = defaultdict(list)
        for finding in findings:
            together[finding.subject, finding.object, finding.stated_at].append(finding)
            for spell in (spell for spell in finding.spells if spell.role):
                role = self._start == spell.values["role"][0]
                cells = self._cells(role, self._stating(finding.subject, spell.role))
                self._add(ENDED, cells, spell.ended)
        for some in together.values():
            ended = {bool(f.spells) and all(spell.ended for spell in f.spells) for f in some}
            if len(ended) == 1:
                self._add(ENDED, self._fact_cells(some[0]), ended.pop())
