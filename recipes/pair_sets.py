"""KnowledgeNet, FewRel and CORE, which mark only the entities of their facts.

The first round's model finds the other mentions, so that these passages look like any other.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.joining import join_mentions
from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.formats.tokens import rejoin
from kgbuild.models.folder import Model
from kgbuild.records.analysis import EVERY_OTHER, Analysis, Entity, Mention
from recipes.files import read_json, read_text
from recipes.implied import REVERSED, complete

Span = tuple[int, int]
Stated = tuple[Span, str, Span]

# EMPLOYEE_OR_MEMBER_OF spans four of our relations, so it is left out.
KNOWLEDGENET = {
    "PLACE_OF_RESIDENCE": "P551",
    "SPOUSE": "P26",
    "PLACE_OF_BIRTH": "P19",
    "HEADQUARTERS": "P159",
    "CHILD_OF": "P40",  # the other way round
    "EDUCATED_AT": "P69",
    "NATIONALITY": "P27",
    "DATE_OF_BIRTH": "P569",
    "FOUNDED_BY": "P112",
    "POLITICAL_AFFILIATION": "P102",
    "CEO": "P169",
    "DATE_OF_DEATH": "P570",
    "DATE_FOUNDED": "P571",
    "SUBSIDIARY_OF": "P749",
}
PRONOUNS = set("he she it they his her its their him them i my me we our us you your".split())
_PENDING = re.compile(r"\b(agree\w*|announc\w+|plan\w*|propos\w+|would|will|bid|offer\w*)\b")
_FEWREL_EACH = 120
_PLENTIFUL = {"P17", "P27", "P131", "P150", "P175", "P361", "P527", "P31", "P39", "P136"}


class PairSets:
    def __init__(self, model: Model) -> None:
        self._detect = Stages(Setup(model)).detector
        self._kinds = model.kinds
        self._ends: dict[str, list[list[str]]] = {}
        for name, prop in model.properties.items():
            self._ends[name] = [
                [kind for kind, own in model.manifest.types.items() if own in classes]
                for classes in (prop.domain, prop.range)
            ]

    def _document(self, name: str, text: str, facts: Sequence[Stated]) -> Analysis:
        sentences = split_sentences(text)
        found = self._detect([Analysis(name, text, sentences=sentences)])[0].detected
        marked: dict[Span, Mention] = {}
        for subject, predicate, object_ in facts:
            for span, types in zip((subject, object_), self._ends[predicate], strict=True):
                clash = next((m for m in marked.values() if _overlap(m, span)), None)
                guesses = (m.type for m in found if _overlap(m, span) and m.type in types)
                marked[span] = clash or Mention(*span, next(guesses, types[-1]))
        others = [m for m in found if not any(_overlap(m, given[:2]) for given in marked.values())]
        named = join_mentions(text, sentences, sorted({*marked.values(), *others}), self._kinds)
        owner = {span: index for index, entity in enumerate(named) for span in entity.mentions}
        triples = {(owner[marked[s][:2]], p, owner[marked[o][:2]]) for s, p, o in facts}
        entities = tuple(Entity(entity.type, entity.mentions) for entity in named)
        relations = tuple(sorted(t for t in triples if t[0] != t[2]))
        return Analysis(name, text, entities, relations, types=())

    def knowledgenet(self, folds: Sequence[int]) -> Iterator[Analysis]:
        """Complete for each property whose facts in the passage all join names."""
        passages = defaultdict(list)
        for row in map(json.loads, read_text("knowledgenet/folds_1_to_3.jsonl.gz").splitlines()):
            if row["fold"] in folds and row["property"] in KNOWLEDGENET:
                passages[f"{row['doc']}:{row['passage_start']}", row["text"]].append(row)
        for (name, text), rows in passages.items():
            facts, coverage = [], {KNOWLEDGENET[row["property"]]: 1.0 for row in rows}
            for row in (row for row in rows if row["subject"]):
                predicate = KNOWLEDGENET[row["property"]]
                ends = [_named(text, row[end], predicate) for end in ("subject", "object")]
                subject, object_ = ends[::-1] if predicate == "P40" else ends
                # KnowledgeNet counts a birthplace as a residence; the other sets do not.
                if subject and object_ and not (predicate == "P551" and "born" in text.lower()):
                    facts.append((subject, predicate, object_))
                else:
                    coverage[predicate] = 0.0
            if facts or any(coverage.values()):
                yield complete(replace(self._document(name, text, facts), coverage=coverage))

    def fewrel(self) -> Iterator[Analysis]:
        """Some positives for each of the rarer relations."""
        examples = read_json("fewrel/val_wiki.json.gz")
        examples |= read_json("fewrel_train/train_wiki_partial.json.gz")
        for predicate in sorted(examples.keys() & self._ends.keys() - _PLENTIFUL):
            for example in Random(0).sample(examples[predicate], _FEWREL_EACH):
                text, spans = rejoin(example["tokens"])
                h, t = (example[end][2][0] for end in "ht")
                subject, object_ = ((spans[at[0]][0], spans[at[-1]][1]) for at in (h, t))
                if not (text[slice(*subject)].islower() or text[slice(*object_)].islower()):
                    yield self._one_pair(text, (subject, predicate, object_), {EVERY_OTHER: 0.4})

    def core(self) -> Iterator[Analysis]:
        """Parent companies, against rivals, clients and partners."""
        coverage = {
            "P749": 1.0,
            "P355": 1.0,
            "P361": 0.0,
            "P527": 0.0,
            "P127": 0.0,
            EVERY_OTHER: 0.4,
        }
        for example in read_json("core/train.json.gz"):
            text, spans = rejoin(example["context"])
            ends = [
                (spans[example[f"{e}_start"]][0], spans[example[f"{e}_end"]][1])
                for e in ("e1", "e2")
            ]
            subject, object_ = ends[::-1] if example["invert_relation"] else ends
            owned = example["relation"] in ("subsidiary_of", "acquired_by")
            unrelated = example["relation"] in ("competitor_of", "client_of", "collaboration")
            if len(text) < 400 and (unrelated or (owned and not _PENDING.search(text))):
                document = self._one_pair(text, (subject, "P749", object_), coverage)
                yield document if owned else replace(document, relations=())

    def _one_pair(self, text: str, fact: Stated, coverage: dict[str, float]) -> Analysis:
        document = self._document(fact[1], text, [fact])
        pairs = frozenset((s, o) for s, _, o in document.relations)
        relations = {*document.relations}
        relations |= {(o, REVERSED[p], s) for s, p, o in relations if p in REVERSED}
        return replace(document, relations=tuple(sorted(relations)), coverage=coverage, pairs=pairs)


def _overlap(mention: Mention, span: Span) -> bool:
    return mention.start < span[1] and span[0] < mention.end


def _named(text: str, span: Span, predicate: str) -> Span | None:
    """None for a pronoun or a common noun. Of "Austin, Texas", the town."""
    start, end = span
    words = text[start:end]
    if words.lower() in PRONOUNS or (words.islower() and not re.search(r"\d", words)):
        return None
    town = words.partition(",")[0] if predicate in ("P19", "P159", "P551") else words
    return start, start + len(town)
