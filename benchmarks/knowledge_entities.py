"""One recipe for a tagger, without a graph and with one: `python -m benchmarks.knowledge_entities`.

Needs KGBUILD_DATA. The taggers are kept in `build/knowledge`, so a second run only scores.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import mean

import torch

from benchmarks.biored_graph import read_split, write_graph
from kgbuild.english.names import usual_kind
from kgbuild.english.sentences import split_sentences
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.labelled.metrics import Tally
from kgbuild.models.architecture import ARCHITECTURE_FILE
from kgbuild.models.heads import TAGGER
from kgbuild.models.tagging import Tagging
from kgbuild.models.weights import save_network
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import Analysis, Entity, Kinds
from kgbuild.train.augment import Renamer
from kgbuild.train.entity_task import EntityTask
from kgbuild.train.initial_network import initial_network
from kgbuild.train.loop import fit, make_accelerator
from kgbuild.train.mix import Mix
from kgbuild.train.settings import DEFAULT_ENCODER, Part, TaggerSchedule
from kgbuild.train.tasks import TERM_TOKENS
from kgbuild.train.terms import TermDrawer
from recipes.files import ROOT, public, read_text

_FOLDER = ROOT / "build" / "knowledge"
_FALSE = 0.1


@dataclass(frozen=True)
class Trial:
    name: str
    encoder: str
    schedule: TaggerSchedule
    rename: float
    train: Sequence[Analysis]
    test: Sequence[Analysis]
    graph: Sequence[str]
    false_graph: Sequence[str]

    @property
    def kinds(self) -> Kinds:
        types = sorted({entity.type for document in self.train for entity in document.entities})
        return {name: usual_kind(name) for name in types}

    def linker(self, graph: Sequence[str], tagged: bool) -> Linker:
        index = KnowledgeIndex(build_index(graph, _FOLDER / "index", DEFAULT_BASE))
        return Linker(index, self.kinds, tagged)


def medical(split: str) -> Trial:
    rows = [line.split("\t") for line in read_text("kbert/kgs/Medical.spo.gz").splitlines()]
    random, classes = Random(0), {row[2] for row in rows}
    for row in random.sample(rows, round(_FALSE * len(rows))):
        row[2] = random.choice(sorted(classes - {row[2]}))
    (false := _FOLDER / "false-medical.spo").write_text("\n".join(map("\t".join, rows)), "utf-8")
    schedule = TaggerSchedule(layers=4, epochs=2, learning_rate=1e-4, capitals=0)
    train, test = _medical_notes("train"), _medical_notes(split)
    graph = [str(public("kbert/kgs/Medical.spo.gz"))]
    encoder = "google-bert/bert-base-chinese"
    return Trial("medical", encoder, schedule, 0, train, test, graph, [str(false)])


def _medical_notes(split: str) -> list[Analysis]:
    documents: list[Analysis] = []
    for line in read_text(f"kbert/medical_ner/{split}.tsv.gz").splitlines()[1:]:
        characters, tags = (column.split(" ") for column in line.split("\t"))
        entities: list[Entity] = []
        text = ""
        for character, tag in zip(characters, tags, strict=True):
            start, text = len(text), text + character
            if tag[0] == "I" and entities and entities[-1].mentions[0][1] == start:
                start = entities.pop().mentions[0][0]
            if tag != "O":
                entities.append(Entity(tag[2:], ((start, len(text)),)))
        documents.append(Analysis(str(len(documents)), text, tuple(entities)))
    return documents


def biored(split: str, share: float) -> Trial:
    """The graph is that of the whole training split, whatever share of it is trained on."""
    whole = read_split("Train")
    train = Random(0).sample(whole, round(share * len(whole)))
    schedule = TaggerSchedule(layers=3, epochs=4 if share == 1 else 12, learning_rate=3e-4)
    graphs = (write_graph(whole, _FOLDER / f"biored-{false}", false)[:1] for false in (0, _FALSE))
    test = read_split(split.title())
    return Trial(f"biored-{share}", DEFAULT_ENCODER, schedule, 0.3, train, test, *graphs)


def trained(trial: Trial, with_graph: bool, seed: int) -> Tagging:
    folder = _FOLDER / f"{trial.name}-{'with' if with_graph else 'without'}-{seed}"
    if not (folder / ARCHITECTURE_FILE).exists():
        torch.manual_seed(seed)
        schedule = trial.schedule.model_copy(update={"early_stopping": False})
        shape = {"head": TAGGER, "types": tuple(trial.kinds), "window": schedule.window}
        network, tokenizer = initial_network(
            trial.encoder, schedule, knowledge_tokens=TERM_TOKENS * with_graph, **shape
        )
        mix = Mix([(Part(path="", rename=trial.rename), trial.train)], Renamer(trial.train, {}))
        spot = trial.linker(trial.graph, True).terms
        terms = TermDrawer.of(schedule, trial.kinds, spot, trial.train)
        task = EntityTask(network, tokenizer, mix, [], schedule, terms if with_graph else None)
        checkpoint, epochs = Path(f"{folder}.pt"), schedule.epochs or 0
        fit(task, schedule, epochs, make_accelerator(), checkpoint, seed, 300, lambda *_: None)
        save_network(network, tokenizer, folder, keep_float=False)
        checkpoint.unlink()
    return Tagging(folder)


def found(tagging: Tagging, documents: Sequence[Analysis], linker: Linker | None) -> list[Analysis]:
    texts = (Analysis(d.id, d.text, sentences=split_sentences(d.text)) for d in documents)
    return list(tagging([replace(t, terms=linker.terms(t.text) if linker else ()) for t in texts]))


def scores(trial: Trial, seed: int) -> dict[str, float]:
    """F1 by exact span and type."""
    plain, reader = (trained(trial, with_graph, seed) for with_graph in (False, True))
    alone, beside = found(plain, trial.test, None), trial.linker(trial.graph, False)
    results = {
        "no graph": alone,
        "no graph, with its names spotted beside": [
            replace(a, detected=beside.add_mentions(a.text, a.detected)) for a in alone
        ],
        "K-BERT": found(reader, trial.test, trial.linker(trial.graph, True)),
        "K-BERT, a tenth false": found(reader, trial.test, trial.linker(trial.false_graph, True)),
        "K-BERT, given no graph": found(reader, trial.test, None),
    }
    gold = {(n, mention) for n, d in enumerate(trial.test) for mention in d.mentions}
    return {
        title: Tally.of({(n, m) for n, a in enumerate(some) for m in a.detected}, gold).f1
        for title, some in results.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["medical", "biored"])
    parser.add_argument("--share", type=float, default=1.0, help="of BioRED's labels")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    given = parser.parse_args()
    _FOLDER.mkdir(parents=True, exist_ok=True)
    trial = medical(given.split) if given.task == "medical" else biored(given.split, given.share)
    rows = defaultdict(list)
    for seed in range(given.seeds):
        for title, f1 in scores(trial, seed).items():
            rows[title].append(100 * f1)
    for title, some in rows.items():
        print(f"{title:42}{mean(some):.1f} ({min(some):.1f} to {max(some):.1f})")


if __name__ == "__main__":
    main()
