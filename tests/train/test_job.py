import json
import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy

import kgbuild
from kgbuild.errors import UsageError
from kgbuild.labelled.evaluate import evaluate
from kgbuild.models.architecture import read_architecture
from kgbuild.models.folder import RELATIONS, open_model
from kgbuild.models.weights import load_network
from kgbuild.train import job, loop, relation_task
from kgbuild.train.job import train
from kgbuild.train.settings import TrainSettings
from tests.tiny import toy_documents, toy_settings, write_encoder, write_lines

pytestmark = pytest.mark.heavy


@pytest.fixture
def unseen(tmp_path):
    return write_lines(tmp_path / "unseen.jsonl", toy_documents(60, seed=2))


def test_one_command_gives_a_model_that_reads_raw_text_with_unseen_names(toy_model, unseen):
    scores = evaluate(unseen, str(toy_model.folder), end_to_end=True)
    assert scores["f1"] >= 0.9 and scores["entities"]["f1"] >= 0.9
    [fact] = kgbuild.load(toy_model.folder).extract("Doctors give Zabox to ease mulitis.")
    assert (fact.subject.label, fact.subject.type) == ("Zabox", "Drug")
    assert (fact.predicate.label, fact.object.label) == ("treats", "mulitis")


def test_the_model_folder_describes_itself_and_holds_a_spacy_pipeline(toy_model):
    assert "| treats |" in (toy_model.folder / "README.md").read_text()
    modes = {path.stat().st_mode for path in toy_model.folder.rglob("*") if path.is_file()}
    assert len(modes) == 1, "every file is as readable as the user's others"
    metrics = [json.loads(line) for line in (toy_model.folder / "metrics.jsonl").open()]
    assert [line["epoch"] for line in metrics if line["network"] == "relations"] == [*range(1, 13)]
    doc = spacy.load(toy_model.folder / "entities")(
        "Zabox relieves mulitis. Kedan can cause fotia."
    )
    assert [[span.label_ for span in s.ents] for s in doc.sents] == [["Drug", "Symptom"]] * 2


@pytest.mark.parametrize(
    ("family", "head", "pooled"),
    [("bert", "rbert", True), ("roberta", "rbert", True), ("roberta", "redn", False)],
)
def test_each_head_learns_on_each_encoder(tmp_path, unseen, family, head, pooled):
    settings = toy_settings(tmp_path, write_encoder(tmp_path / "encoder", family), head=head)
    settings["entities"], settings["relations"] = (
        {"epochs": 0},
        settings["relations"] | {"pooled": pooled},
    )
    assert evaluate(unseen, str(train(TrainSettings(**settings)).folder))["f1"] >= 0.9


def test_rbert_runs_from_raw_text_and_counts_the_pairs_that_it_prunes(tmp_path, toy_model):
    settings = toy_settings(tmp_path, str(toy_model.folder), head="rbert")
    settings["entities"], settings["relations"] = (
        {"epochs": 0},
        settings["relations"] | {"max_distance": 6},
    )
    model = train(TrainSettings(**settings | {"float_weights": False}))
    assert not list(model.folder.rglob("float*")), "not even those of the tagger that it keeps"
    Path("a.txt").write_text("Zabox relieves mulitis. Kedan can cause fotia.")
    summary = kgbuild.run("a.txt", "out.jsonl", model=model.folder)
    assert summary.dropped["pairs whose types have no relation"] == 2
    assert summary.dropped["pairs too far apart for R-BERT"] == 1
    [fact] = kgbuild.load(model.folder).extract("Zabox relieves mulitis.")
    assert fact.predicate.label == "treats"


def test_an_interrupted_job_resumes_to_the_same_weights(tmp_path, tiny_encoder, monkeypatch):
    settings = toy_settings(tmp_path, tiny_encoder, epochs=2, checkpoint_seconds=0)
    whole = train(TrainSettings(**settings | {"out": "whole", "name": "toy"}))
    loss, calls = relation_task.RelationTask.loss, []

    def interrupted(task, examples):
        calls.append(len(examples))
        if len(calls) == 20:
            raise KeyboardInterrupt
        return loss(task, examples)

    monkeypatch.setattr(relation_task.RelationTask, "loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(TrainSettings(**settings, name="toy"))
    assert train(TrainSettings(**settings, name="toy")).manifest.files == whole.manifest.files
    assert sum(calls) == 2 * 180 + calls[19], "only the step that was cut off is done twice"


def test_a_job_with_other_settings_does_not_take_up_a_checkpoint(
    tmp_path, tiny_encoder, caplog, monkeypatch
):
    def resumes(**changes):
        settings = toy_settings(tmp_path, tiny_encoder, epochs=1, entities={"epochs": 0})
        settings["relations"] |= changes
        caplog.clear()
        with caplog.at_level(logging.INFO, "kgbuild"), pytest.raises(ZeroDivisionError):
            train(TrainSettings(**settings))
        return "goes on from" in caplog.text

    monkeypatch.setattr(job, "save_network", lambda *_: 1 / 0)
    assert [resumes(), resumes(), resumes(attention_dropout=0.1)] == [False, True, False]


@pytest.mark.parametrize(("early_stopping", "trained", "kept"), [(True, 3, 1), (False, 4, 4)])
def test_early_stopping_keeps_the_best_epoch_and_its_absence_the_last(
    tmp_path, tiny_encoder, monkeypatch, early_stopping, trained, kept
):
    biases = []

    def ever_worse(task):
        biases.append(task.network.head["relation_bias"].tolist())
        return 1 / len(biases)

    monkeypatch.setattr(relation_task.RelationTask, "score", ever_worse)
    settings = toy_settings(tmp_path, tiny_encoder, epochs=4, entities={"epochs": 0})
    settings["relations"] |= {"patience": 2, "early_stopping": early_stopping}
    network, _ = load_network(train(TrainSettings(**settings)).folder / RELATIONS)
    assert len(biases) == trained
    assert biases.index(network.head["relation_bias"].tolist()) + 1 == kept


def test_two_workers_train_one_model(tmp_path, tiny_encoder, unseen):
    settings = toy_settings(tmp_path, tiny_encoder, epochs=5)
    schedule = "\n".join(f"{k} = {json.dumps(v)}" for k, v in settings["relations"].items())
    Path("two.toml").write_text(
        f"[train.entities]\nepochs = 0\n[train.relations]\n{schedule}\naccumulate = 2".replace(
            "256", "64"
        )
    )
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        "2",
    ]
    job = ["-m", "kgbuild.train", *settings["data"], "--out", "two", "--from", tiny_encoder]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [*launch, *job, "--config", "two.toml"], check=True, timeout=600, env=environment
    )
    assert len(Path("two/metrics.jsonl").read_text().splitlines()) == 5
    assert evaluate(unseen, "two")["f1"] >= 0.9


def test_forget_drops_the_labels_that_the_data_lacks_and_the_others_keep_their_weights(
    tmp_path, toy_model, unseen, caplog
):
    documents = toy_documents(200, seed=1)
    for relation in (r for d in documents for r in d["relations"] if r["predicate"] == "causes"):
        relation["predicate"] = "brings on"
    still = {"epochs": 1, "learning_rate": 1e-9, "head_learning_rate": 1e-9}
    settings = {"from": str(toy_model.folder), "entities": still, "relations": still, "out": "new"}
    with caplog.at_level(logging.INFO, "kgbuild"):
        data = [write_lines(tmp_path / "new.jsonl", documents)]
        model = train(TrainSettings(data=data, forget=True, **settings))
    assert "2 relations, these are dropped: causes" in caplog.text
    assert list(model.manifest.relations) == ["brings on", "treats"]
    assert evaluate(unseen, "new", end_to_end=True)["relations"]["treats"]["f1"] >= 0.9


def test_an_input_graph_teaches_what_the_text_alone_cannot(tmp_path, tiny_encoder):
    """The texts are all alike. Only the graph says which drugs are cures."""
    rows, paths = [], []
    for seed, count in ((1, 300), (2, 60)):
        documents = [d for d in toy_documents(count * 6, seed) if " relieves " in d["text"]]
        for document in documents:
            drug = document["text"].split()[0]
            cure = sum(drug.encode()) % 7 < 3
            document["relations"] *= cure
            rows.append(f"{drug}\tcan\t{'ease' if cure else 'cause'}\n")
        paths.append(write_lines(tmp_path / f"{seed}.jsonl", documents))
    Path("drugs.spo").write_text("".join(rows))
    settings = toy_settings(
        tmp_path, tiny_encoder, data=[{"path": paths[0], "rename": 0}], kg=["drugs.spo"]
    )
    settings["entities"], settings["relations"] = (
        {"epochs": 0},
        settings["relations"] | {"knowledge_share": 1, "knowledge_tokens": 48},
    )
    model = train(TrainSettings(**settings))
    assert read_architecture(model.folder / RELATIONS).knowledge_tokens
    assert evaluate(paths[1], str(model.folder), kg=["drugs.spo"])["f1"] >= 0.9
    assert evaluate(paths[1], str(model.folder))["f1"] < 0.75


def test_check_prints_the_counts_and_trains_nothing(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "kgbuild"):
        assert train(TrainSettings(**toy_settings(tmp_path, "no encoder", check=True))) is None
    assert "180 documents to train on, 20 held out" in caplog.text
    assert "Drug 180" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["labels.jsonl"]


def test_data_with_no_relation_is_refused(tmp_path):
    path = write_lines(tmp_path / "a.jsonl", [d | {"relations": []} for d in toy_documents(9, 1)])
    with pytest.raises(UsageError, match=r"a\.jsonl.*no document has a relation"):
        train(TrainSettings(data=[path], out="model"))


def test_a_folder_of_other_files_is_never_replaced(tmp_path, tiny_encoder):
    with pytest.raises(UsageError, match="not a kgbuild model, so it will not be replaced"):
        train(TrainSettings(**toy_settings(tmp_path, tiny_encoder, out=str(tmp_path))))


def test_a_model_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "model.json").write_text('{"format": 3}')
    with pytest.raises(UsageError, match="format 3.*\nUpgrade"):
        open_model(tmp_path)


def test_a_second_job_in_a_process_keeps_the_precision_of_the_first(monkeypatch):
    first = loop.make_accelerator().mixed_precision
    other_wins = {"torch.bfloat16": 9 if first == "bf16" else 0.1, "torch.float32": 1}
    monkeypatch.setattr(loop, "_product_seconds", lambda dtype: other_wins[str(dtype)])
    assert loop.make_accelerator().mixed_precision == first
