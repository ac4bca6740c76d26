"""Reads passages with the frozen model, and keeps each reading so that none is made twice."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from safetensors.numpy import load, load_file, save
from threadpoolctl import threadpool_limits

from kgbuild.extract.floors import floors_of
from kgbuild.extract.references import owners
from kgbuild.extract.stages import VERSION, Setup, Stages
from kgbuild.io.batches import batches
from kgbuild.io.digest import digest
from kgbuild.io.progress import progress
from kgbuild.models import taught
from kgbuild.models.architecture import ENCODER_FILE, HEAD_FILE
from kgbuild.models.batches import collate
from kgbuild.models.folder import RELATIONS, TAGGER
from kgbuild.models.heads import Input, States
from kgbuild.models.heads.redn import trained_logits
from kgbuild.models.taught import Features
from kgbuild.records.analysis import LITERAL_KINDS, ROLE, Analysis, Mention, Passage, Slot
from kgbuild.teach.surroundings import SHORT, amid, blended

Reading = dict[str, np.ndarray]
"""A passage's `Features`, and `mentions`, a row of `MENTION` for each. Empty if it has no pair."""

MENTION = np.dtype(
    [
        ("span", np.int32, 2),
        ("sentence", np.int32, 2),
        ("name", np.int32, 2),  # of what a reference stands for; otherwise its own span
        ("type", np.int32),  # among the model's; -1 for a reference that was not followed
    ]
)
_Encode = Callable[[dict[str, np.ndarray]], list[np.ndarray]]
_FORMAT = 2  # raise it when the same passage would give another reading
_AT_ONCE = 32  # a kill loses no more passages


class Reader:
    def __init__(
        self, stages: Stages, setup: Setup, cache: Path, values: bool, sample: Sequence[Analysis]
    ) -> None:
        """Dates and numbers are objects only with `values`, as they double the pairs.

        A short passage is read twice: alone, and amid passages of `sample`.
        """
        self._stages, self._cache, self._threads = stages, cache, setup.threads
        self._model, self._with_values, self._sample = setup.model, values, sample
        self._head = _trained(self._model.folder / RELATIONS)
        self._architecture = self._model.architecture.model_copy(update={"taught": ()})
        self._floors = floors_of(self._model)[: len(self._architecture.outputs)]
        # What was taught changes no reading, so teaching a model further reads nothing again.
        encoders = [self._model.checksums(f"{part}/{ENCODER_FILE}") for part in (TAGGER, RELATIONS)]
        heads = *self._head.values(), *_trained(self._model.folder / TAGGER).values()
        choices = json.dumps([_FORMAT, VERSION, values, setup.device, encoders])
        self._version = digest(choices, *(weight.tobytes() for weight in heads))

    def read(self, passages: Sequence[Analysis]) -> Iterator[Reading]:
        """A passage's labelled entities take the place of the names that the model finds there."""
        with closing(sqlite3.connect(self._cache)) as db, progress("Reading passages") as advance:
            db.execute("CREATE TABLE IF NOT EXISTS readings (key PRIMARY KEY, version, content)")
            db.execute("DELETE FROM readings WHERE version != ?", [self._version])
            for done, some in enumerate(batches(passages, _AT_ONCE)):
                keys = [digest(p.text, repr([p.subject, p.entities])) for p in some]
                marks = ", ".join("?" * len(keys))
                query = f"SELECT key, content FROM readings WHERE key IN ({marks})"
                held = dict(db.execute(query, keys))
                if new := {key: p for key, p in zip(keys, some, strict=True) if key not in held}:
                    advance(done * _AT_ONCE / len(passages))
                    held |= zip(new, map(save, self._read(list(new.values()))), strict=True)
                    rows = ((key, self._version, held[key]) for key in new)
                    db.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", rows)
                db.commit()
                yield from (load(held[key]) for key in keys)

    @cached_property
    def _others(self) -> list[Passage]:
        return [part for passage in self._sample for part in self._prepared(passage).passages]

    def _read(self, passages: list[Analysis]) -> list[Reading]:
        prepared = list(map(self._prepared, passages))
        reading = partial(self._reading, self._stages.backend.encode, self._others)
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self._threads) as threads:
            return list(threads.map(reading, prepared))

    def _prepared(self, passage: Analysis) -> Analysis:
        given = [
            Mention(*span, e.type) for e in passage.entities for span in e.mentions + e.references
        ]
        plain = self._stages.detect(Analysis(passage.id, passage.text, subject=passage.subject))
        mentions, kinds = list(plain.detected), self._model.kinds
        for start, end, kind in given:
            under = [m for m in mentions if m.start < end and start < m.end]
            # The student must see the type that a run would give it.
            usual = [
                m.type for m in under if m.type in kinds or m[:2] == (start, end) and m.type != ROLE
            ]
            catch_all = min(kinds, key=lambda name: kinds[name] != "other")
            mention = Mention(start, end, [*usual, kind if kind in kinds else catch_all][0])
            mentions = [*(m for m in mentions if m not in under), mention]
        return self._stages.scorer.cut(self._stages.link(replace(plain, detected=sorted(mentions))))

    def _reading(self, encode: _Encode, others: Sequence[Passage], passage: Analysis) -> Reading:
        parts: list[Features] = []

        def backend(inputs: Sequence[Input]) -> Iterator[np.ndarray]:
            for part, item in zip(passage.passages, inputs, strict=True):
                scores, one = self._features(encode, item)
                if len(part.tokens) < SHORT and len(one.pairs):
                    _, other = self._features(encode, amid(part, others, self._architecture))
                    one = blended(one, other)
                parts.append(one)
                yield scores

        scorer = replace(self._stages.scorer, architecture=self._architecture)
        [passage] = scorer.score(backend, [passage], self._floors)
        if not parts:
            return {}
        slots = [slot for part in passage.passages for slot in part.slots]
        return self._worth_keeping(joined(parts), self._mentions(passage, slots))

    def _features(self, encode: _Encode, item: Input) -> tuple[np.ndarray, Features]:
        """With the logits of the trained channels."""
        batch = collate(self._architecture, [item])
        states = States(*encode(batch))
        batch |= taught.layout(self._architecture, [item])
        scores, hidden = trained_logits(np, self._architecture, self._head, states, batch)
        return scores[0], taught.features(np, hidden, states.last, batch)

    def _mentions(self, passage: Analysis, slots: Sequence[Slot]) -> np.ndarray:
        types, followed = list(self._model.kinds), owners(passage)
        rows = []
        for slot in slots:
            name, kind = slot.span, slot.type
            if slot.entity in followed:
                owner = passage.entities[followed[slot.entity].entity]
                name, kind = owner.mentions[0], owner.type
            sentence = passage.sentences[slot.sentence][:2]
            rows.append((slot.span, sentence, name, types.index(kind) if kind in types else -1))
        return np.array(rows, MENTION)

    def _worth_keeping(self, features: Features, mentions: np.ndarray) -> Reading:
        is_value = np.array(
            [*(kind in LITERAL_KINDS for kind in self._model.kinds.values()), False]
        )
        ends = mentions[features.ends]
        values, names = is_value[ends["type"]], ends["name"][..., 0]
        fits = ~values[:, 0] & (self._with_values | ~values[:, 1]) & (names[:, 0] != names[:, 1])
        # Overlapping windows hold a sentence twice.
        _, first = np.unique(ends["span"][..., 0], axis=0, return_index=True)
        kept = np.sort(first[fits[first]])
        if not len(kept):
            return {}
        used, places = np.unique(features.ends[kept], return_inverse=True)
        return {
            "states": features.states[used].astype(np.float16),
            "words": features.words[used].astype(np.int32),
            "shares": features.shares[used].astype(np.float16),
            "pairs": features.pairs[kept].astype(np.float16),
            "ends": places.reshape(-1, 2),
            "mentions": mentions[used].view(np.int32),
        }


def _trained(network: Path) -> dict[str, np.ndarray]:
    """The weights of its head, but for those that `teach` writes."""
    head = load_file(network / HEAD_FILE)
    names = (name for name in sorted(head) if not name.startswith(("taught", "gate")))
    return {name: head[name].astype(np.float32) for name in names}


def joined(parts: Sequence[Features]) -> Features:
    starts = np.cumsum([0, *(len(part.states) for part in parts[:-1])])
    states, words, shares, pairs, ends = zip(*parts, strict=True)
    floats = partial(np.concatenate, dtype=np.float32)
    ends = tuple(some + start for some, start in zip(ends, starts, strict=True))
    return Features(
        floats(states), np.concatenate(words), floats(shares), floats(pairs), np.concatenate(ends)
    )
