import json
import shutil
from pathlib import Path

import pytest

import kgbuild
from kgbuild.labelled.evaluate import evaluate
from kgbuild.models.folder import MANIFEST_FILE, Prior, open_model
from kgbuild.train.job import train
from kgbuild.train.prior import KNOWN_BOUND
from kgbuild.train.settings import TrainSettings
from tests.corpora import read_facts, write_corpus
from tests.tiny import toy_documents, toy_settings, write_lines

pytestmark = pytest.mark.heavy


def unclear_documents(count, seed):
    """One wording stands for either relation. Also gives the labels as rows of a graph."""
    documents, rows = toy_documents(count, seed), []
    for document in (d for d in documents if d["relations"]):
        drug, symptom = (document["text"][slice(*e["mentions"][0])] for e in document["entities"])
        [fact] = document["relations"]
        if " relieves " in document["text"] and sum(drug.encode()) % 3 == 0:
            fact["predicate"] = "causes"
        rows += [f"{drug}\t{fact['predicate']}\t{symptom}\n"]
        rows += [f"{drug}\ttype\tDrug\n", f"{symptom}\ttype\tSymptom\n"]
    return documents, "".join(rows)


@pytest.fixture(scope="module")
def model(tmp_path_factory, tiny_encoder):
    folder = tmp_path_factory.mktemp("prior")
    (documents, rows), (held_out, more) = unclear_documents(200, 1), unclear_documents(200, 3)
    (folder / "labels.spo").write_text(rows + more)
    settings = toy_settings(
        folder,
        tiny_encoder,
        epochs=6,
        data=[write_lines(folder / "train.jsonl", documents)],
        dev=[write_lines(folder / "dev.jsonl", held_out)],
        kg=[str(folder / "labels.spo")],
    )
    return train(TrainSettings(**settings))


def test_a_graph_made_of_the_labels_teaches_no_copying(model, tmp_path):
    assert 0 < max(model.manifest.prior.known.values()) <= KNOWN_BOUND
    documents, rows = unclear_documents(200, 2)
    unseen = write_lines(tmp_path / "unseen.jsonl", documents)
    Path("true.spo").write_text(rows)
    alone, helped = (evaluate(unseen, str(model.folder), kg=kg) for kg in ([], ["true.spo"]))
    assert helped["f1"] > alone["f1"] > 0.8


@pytest.mark.parametrize("device", ["cpu", "torch-cpu"])
def test_a_run_raises_a_known_fact_only_where_the_text_suggests_it(model, device):
    write_corpus({"a.txt": "Zabox relieves mulitis.", "b.txt": "Kedan has no effect on fotia."})
    names = "Zabox\ttype\tDrug\nmulitis\ttype\tSymptom\nKedan\tcauses\tfotia\n"

    def confidences(rows):
        Path("known.spo").write_text(rows)
        options = {"kg": "known.spo", "device": device, "min_confidence": 0.1}
        kgbuild.run("corpus", "out.jsonl", model=model.folder, **options)
        assert {fact["subject"]["label"] for fact in read_facts()} == {"Zabox"}
        return {fact["predicate"]["label"]: fact["confidence"] for fact in read_facts()}

    before, after = confidences(names), confidences(f"{names}Zabox\tcauses\tmulitis\n")
    assert before["causes"] < after["causes"] <= after["treats"] == before["treats"]


def test_a_graph_that_does_not_help_is_not_used(model, tmp_path):
    documents, rows = unclear_documents(100, 4)
    swapped = rows.replace("treats", "~").replace("causes", "treats").replace("~", "causes")
    Path("false.spo").write_text("".join(r for r in swapped.splitlines(True) if "type" not in r))
    data = [write_lines(tmp_path / "more.jsonl", documents)]
    kept = {"from": str(model.folder), "entities": {"epochs": 0}, "relations": {"epochs": 0}}
    again = train(TrainSettings(data=data, dev=data, kg=["false.spo"], out="again", **kept))
    assert again.manifest.prior == Prior()


def test_a_model_folder_with_no_prior_weighs_nothing(model, tmp_path):
    shutil.copytree(model.folder, tmp_path / "old")
    manifest = json.loads((model.folder / MANIFEST_FILE).read_text())
    del manifest["prior"]
    (tmp_path / "old" / MANIFEST_FILE).write_text(json.dumps(manifest))
    assert not open_model(tmp_path / "old").manifest.prior.moves_facts
    write_corpus({"a.txt": "Zabox relieves mulitis."})
    Path("known.spo").write_text("Zabox\tcauses\tmulitis\n")
    runs = (
        kgbuild.run("corpus", "out.jsonl", model=folder, kg="known.spo")
        for folder in (model.folder, tmp_path / "old")
    )
    assert [run.extracted for run in runs] == [1, 1], "the same networks, but other facts"
