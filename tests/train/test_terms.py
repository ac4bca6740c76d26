"""The input graph under the tagger."""

import random
from pathlib import Path

import pytest

import kgbuild
from kgbuild.english.sentences import split_sentences
from kgbuild.extract.stages import Setup, Stages
from kgbuild.knowledge.building import build_index
from kgbuild.models.architecture import read_network
from kgbuild.models.folder import TAGGER
from kgbuild.models.windows import windows
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import Analysis, Entity, Term
from tests import tiny


def word(rng):
    return "".join(rng.choice("bdfklmnprtvz") + rng.choice("aeiou") for _ in range(3))


def write_terms(path, typed):
    path.write_text("".join(f"{name}\tis a\t{kind}\n" for name, kind in typed))
    return str(path)


@pytest.fixture(scope="module")
def model(tmp_path_factory, tiny_encoder):
    """Only the graph says which of two words is the drug. Listed words after "a" are no names."""
    from kgbuild.train.job import train
    from kgbuild.train.settings import TrainSettings

    folder, rng = tmp_path_factory.mktemp("terms"), random.Random(0)
    documents, typed = [], []
    for _ in range(500):
        names, types = [word(rng) for _ in range(3)], rng.sample(["Drug", "Symptom"], 2)
        typed += zip(names, [*types, types[0]], strict=True)
        entities = [
            {"id": kind, "type": kind, "mentions": [[start, start + 6]]}
            for kind, start in zip(types, (0, 10), strict=True)
        ]
        relations = [{"subject": "Drug", "predicate": "treats", "object": "Symptom"}]
        text = "{} on {} twice a {}.".format(*names)
        documents.append({"text": text, "entities": entities, "relations": relations})
    data = [{"path": tiny.write_lines(folder / "own.jsonl", documents), "rename": 0}]
    graph = write_terms(folder / "terms.spo", typed)
    settings = tiny.toy_settings(folder, tiny_encoder, 3, data=data, kg=[graph])
    settings["relations"] = settings["relations"] | {"epochs": 1}
    return train(TrainSettings(**settings))


@pytest.mark.parametrize("types", [("Drug", "Symptom"), ("Symptom", "Drug")])
def test_a_term_takes_its_type_from_the_graph_and_the_sentence_can_refuse_one(
    tmp_path, model, types
):
    typed = zip(["zakolu", "vemira", "dobupe"], [*types, "Drug"], strict=True)
    index = build_index([write_terms(tmp_path / "new.spo", typed)], tmp_path, DEFAULT_BASE)
    stages = Stages(Setup(model, index=index))
    found = stages.link(stages.detect(Analysis("", "zakolu on vemira twice a dobupe.")))
    assert len(found.terms) == 3
    assert found.mentions == [(0, 6, types[0]), (10, 16, types[1])]


def test_a_branch_is_seen_by_its_term_alone_and_moves_no_word(model):
    text = "zakolu on vemira"
    plain = Analysis("", text, sentences=split_sentences(text))
    known = Analysis("", text, sentences=plain.sentences, terms=[Term(0, 6, ("on",))])
    [before], [after] = (windows(*read_network(model.folder / TAGGER), a) for a in (plain, known))
    row = after.input.row
    assert row.positions[after.words].tolist() == before.words.tolist()
    assert row.tokens[row.trunk].tolist() == before.input.row.tokens.tolist()
    assert row.visible[7].nonzero()[0].tolist() == list(range(1, 8))


def test_a_changed_term_tags_again_only_the_texts_that_hold_it(tmp_path, model):
    Path("corpus").mkdir()
    Path("corpus/a.txt").write_text("zakolu on vemira twice a day.")
    Path("corpus/b.txt").write_text("lumeto on pirabe twice a day.")

    def types(first, second, work):
        typed = [("zakolu", first), ("vemira", second), ("lumeto", "Drug"), ("pirabe", "Symptom")]
        graph = write_terms(tmp_path / "new.spo", typed)
        summary = kgbuild.run(
            "corpus", "g.nt", model=model.folder, kg=graph, work=work, min_confidence=0.05
        )
        return summary.extracted, Path("g.nt").read_text()

    first = types("Drug", "Symptom", "work")
    extracted, graph = types("Symptom", "Drug", "work")
    assert extracted == 1 and graph != first[1]
    assert graph == types("Symptom", "Drug", "fresh")[1]


def test_a_number_after_an_ideograph_is_a_word_of_its_own(model):
    analysis = Analysis("", "心率96 b12", sentences=split_sentences("心率96 b12"))
    [window] = windows(*read_network(model.folder / TAGGER), analysis)
    assert list(map(analysis.words, window.spans)) == ["心", "率", "96", "b12"]


@pytest.mark.parametrize(("listed", "dropped"), [(20, 0.75), (10, 0.05)])
def test_rare_names_are_hidden_only_if_the_graph_seems_made_from_the_labels(listed, dropped):
    from kgbuild.train.settings import TaggerSchedule
    from kgbuild.train.terms import TermDrawer

    documents = [Analysis("", f"n{n:02}", (Entity("Drug", ((0, 3),)),)) for n in range(20)]

    def spot(text):
        return [Term(0, 3)] * (int(text[1:]) < listed)

    assert TermDrawer.of(TaggerSchedule(), {}, spot, documents).dropped == dropped


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("PDX helps.", {("PDX", "drug")}),
        ("Slow pox (SP) spreads. SP kills.", {("pox", "symptom"), ("SP", "symptom")}),
        ("Pale dry pox (PDX) spreads.", {("pox", "symptom"), ("PDX", "symptom")}),
        ("A public data exchange (PDX) helps. PDX grows.", set()),
        ("The Society for pox (SP) met.", {("pox", "symptom")}),
        ("Slow pox (UK) spreads.", {("pox", "symptom")}),
    ],
)
def test_an_abbreviation_is_the_term_that_its_text_defines_it_as(tmp_path, text, said):
    from kgbuild.knowledge.index import KnowledgeIndex
    from kgbuild.knowledge.linking import Linker

    graph = write_terms(tmp_path / "new.spo", [("PDX", "Drug"), ("pox", "Symptom")])
    index = KnowledgeIndex(build_index([graph], tmp_path, DEFAULT_BASE))
    terms = Linker(index, {"Drug": "other", "Symptom": "other"}, True).terms(text)
    assert {(text[start:end], branches[0]) for start, end, branches in terms} == said
    assert all(
        text.count(name) == len([t for t in terms if text[t[0] : t[1]] == name]) for name, _ in said
    )
