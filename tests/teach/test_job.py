import json
import os
import pty
import re
import shutil
import subprocess
import sys
import termios
import time
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from unittest.mock import Mock

import pytest
from safetensors.numpy import load_file, save_file

import kgbuild
from kgbuild.cli import main
from kgbuild.errors import UsageError
from kgbuild.extract.gating import fit_gate, stating
from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.formats import read_labelled
from kgbuild.models.architecture import HEAD_FILE
from kgbuild.models.folder import BUNDLED, MANIFEST_FILE, TAGGER, checksums, open_model
from kgbuild.pipeline.plan import make_plan
from kgbuild.pipeline.settings import RunSettings
from kgbuild.records.analysis import REFERENCE, Analysis
from kgbuild.teach import gate, reader
from kgbuild.teach.job import teach
from kgbuild.teach.reader import Reader
from kgbuild.teach.settings import TeachSettings
from kgbuild.train.settings import TrainSettings
from tests.teach.conftest import invented
from tests.tiny import toy_documents, toy_settings, write_lines

EXAMPLES = Path(__file__).parents[2] / "examples"


def analysed(model, texts, device="cpu"):
    return Stages(Setup(open_model(model), device=device))([Analysis("", text) for text in texts])


def facts(model, texts):
    found = chain.from_iterable(map(kgbuild.load(model).extract, texts))
    return {(f.subject.label, f.object.label) for f in found if f.predicate.label == "auditor"}


def saved(model):
    lines = Path(f"{model}.teaching/labels.jsonl").read_text().splitlines()
    return list(map(json.loads, lines))


@pytest.fixture
def again(lesson):
    """Settings for a model that starts with the session's answers and readings."""
    shutil.copytree(lesson.folder / "model.teaching", "again.teaching")
    return lambda **changes: lesson.settings(out="again", **changes)


def test_a_taught_model_finds_the_relation_in_unseen_sentences(lesson):
    found = facts(lesson.folder / "model", ["\n\n".join(lesson.unseen)])
    assert found <= set(lesson.unseen.values()) and len(found) >= 2
    assert lesson.outcome.precision > 0.5 and len(lesson.outcome.samples) == 5
    assert {sample[:2] for sample in lesson.outcome.samples} <= set(lesson.truth.values())


def test_the_old_outputs_stay_exactly_as_they_were(lesson):
    texts = [(EXAMPLES / "harbour-news.txt").read_text(), " ".join(lesson.unseen)]
    for old, new in zip(
        *(analysed(m, texts) for m in (None, lesson.folder / "model")), strict=True
    ):
        assert old.findings and old.scored == [p for p in new.scored if p.channel != "auditor"]
        assert old.findings == tuple(f for f in new.findings if f.relation != "auditor")


@pytest.mark.heavy
def test_torch_scores_a_batch_as_the_cpu_scores_each_passage(lesson):
    cpu, torch = (
        {
            (analysis.text, p.subject.span, p.object.span): p.logit
            for analysis in analysed(lesson.folder / "model", lesson.unseen, device)
            for p in analysis.scored
            # A pronoun's pair stays or goes by whom it is taken for, which may be a near tie.
            if p.channel == "auditor" and REFERENCE not in (p.subject.type, p.object.type)
        }
        for device in ("cpu", "torch-cpu")
    )
    sure = {pair: logit for pair, logit in cpu.items() if logit > 0}
    assert sure and {pair: torch[pair] for pair in sure} == pytest.approx(sure, abs=1)


def test_answers_are_saved_as_labelled_data_with_who_gave_them(lesson):
    model = lesson.folder / "model"
    assert [line["meta"] for line in saved(model)] == [{"by": "user"}] * 8
    for document in read_labelled(f"{model}.teaching/labels.jsonl"):
        names = [document.words(entity.mentions[0]) for entity in document.entities]
        stated = [(names[subject], names[object_]) for subject, _, object_ in document.relations]
        assert stated in ([], [lesson.truth[document.text]])
    assert len(set(lesson.asked)) == len(lesson.asked) == 8


def test_a_stopped_run_goes_on_without_asking_or_reading_again(lesson, again, monkeypatch):
    monkeypatch.setattr(Reader, "_read", None)
    asked, keys = [], iter(["skip", "no", "back", "skip"])

    def ask(question):
        asked.append((question.number, question.pool.marked(question.row)))
        if key := next(keys, None):
            return key
        raise KeyboardInterrupt

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            teach(again(questions=20), ask)
    numbers, sentences = zip(*asked, strict=True)
    assert numbers == (9, 10, 11, 10, 11, 11) and sentences[1] == sentences[3]
    assert sentences[5] not in {*lesson.asked[:8], *sentences[:2]}


def test_a_file_of_labels_wins_over_the_answers(lesson, again):
    answers = [line for line in saved(lesson.folder / "model") if line["relations"]]
    Path("checked.jsonl").write_text(json.dumps(answers[0] | {"relations": []}))
    teach(again(labels=["checked.jsonl"]))
    assert saved("again")[-1]["meta"] == {"by": "file:checked.jsonl"}
    text = answers[0]["text"]
    assert facts(lesson.folder / "model", [text]) and not facts("again", [text])


def test_a_graph_teaches_and_its_stray_facts_are_left_out(lesson, again):
    pairs = list(filter(None, lesson.truth.values()))[:7]
    sued = next(text for text in lesson.truth if " sued " in text)
    stray = tuple(sued.removesuffix(" over a patent.").split(" sued "))
    rows = "".join(f"{subject},Auditor,{object_}\n" for subject, object_ in [*pairs, stray])
    Path("known.csv").write_text(f"subject,predicate,object\n{rows}")
    Path("brief.toml").write_text('[relations.auditor]\ndescription = "who audits a company"')
    Path("again.teaching/labels.jsonl").unlink()
    teach(again(kg=["known.csv"], ontology="brief.toml"))
    assert {line["meta"]["by"] for line in saved("again")} == {"graph"}
    assert {lesson.truth[line["text"]] for line in saved("again")} == set(pairs)
    found = facts("again", ["\n\n".join(lesson.unseen)])
    assert found <= set(lesson.unseen.values()) and len(found) >= 2


def test_what_lone_sentences_teach_is_less_weakened_by_a_long_text(lesson, again, monkeypatch):
    texts = [text for text, _ in invented(30, seed=3)]

    def weakening(model):
        read = analysed(model, texts), analysed(model, ["\n\n".join(texts)])
        found = (chain.from_iterable(analysis.findings for analysis in some) for some in read)
        alone, together = (sum(f.logit for f in some if f.relation == "auditor") for some in found)
        return 1 - together / alone

    monkeypatch.setattr(reader, "SHORT", 0)
    Path("again.teaching/readings.sqlite").unlink()
    teach(again())
    assert weakening(lesson.folder / "model") < 0.8 * weakening("again")


def test_a_gate_is_fitted_to_the_sentences_that_state_the_relation(lesson, again, monkeypatch):
    """The old model's gate passes over everything."""
    old = open_model(shutil.copytree(BUNDLED, "closed"))
    fit_gate(old.folder / TAGGER, "old", [], alone=True)
    head = load_file(old.folder / TAGGER / HEAD_FILE)
    save_file(head | {"gate_bias": -head["gate_bias"]}, old.folder / TAGGER / HEAD_FILE)
    manifest = old.manifest.model_copy(update={"files": checksums(old.folder)})
    (old.folder / MANIFEST_FILE).write_text(manifest.model_dump_json())
    monkeypatch.setattr(gate, "fit_gate", spy := Mock(wraps=fit_gate))
    monkeypatch.setattr(Reader, "_read", None)
    teach(again(**{"from": "closed"}))

    *_, texts = spy.call_args.args
    marked = {t.words(s[:2]) for t in texts for s in compress(t.sentences, stating(t))}
    assert marked == {text for text, fact in lesson.truth.items() if fact}
    text = "\n\n".join(lesson.unseen)
    assert len(facts("again", [text])) >= 2


def test_a_taught_model_is_taught_more_and_says_what_it_has_not_learnt(lesson, capsys):
    Path("more.toml").write_text("""
[relations.buys_from]
examples = ["[Orlin Corporation] buys its steel from {Sable Industries}.",
  "[Kerrow Mills] buys timber from {Webb Industries}.", "[Harker Inc.] buys oil from {Pell Corp}."]
[relations.capsized_on]
examples = ["The [Mary Rose] capsized in a gale on {19 July 1545}."]
""")
    corpus, model = lesson.folder / "corpus.jsonl", lesson.folder / "model"
    with pytest.raises(SystemExit) as stopped:
        main(f"teach {corpus} --from {model} --ontology more.toml --out more".split())
    said = capsys.readouterr().err
    assert not stopped.value.code, said
    assert "capsized_on: NOT LEARNT" in said and "buys_from: " in said and " -> " in said
    assert open_model("more").architecture.taught == ("auditor", "buys_from")
    before, after = (
        [pair for pair in analysis.scored if pair.channel == "auditor"]
        for folder in (model, "more")
        for analysis in analysed(folder, [" ".join(lesson.unseen)])
    )
    assert [p.logit for p in after] == pytest.approx([p.logit for p in before], abs=1e-3)
    assert len(saved("more")) == 8


def test_the_terminal_takes_one_key_an_answer_and_needs_no_torch(lesson, again):
    """It also teaches a model's relation again, in its own folder."""
    shutil.copytree(lesson.folder / "model", "again")
    program = "import sys; sys.modules['torch'] = None; from kgbuild.cli import main; main()"
    settings, (ours, theirs) = again(), pty.openpty()
    flags = ["--ontology", settings.ontology, "--from", "again", "--out", "again"]
    command = [sys.executable, "-c", program, "teach", *settings.corpus, *flags]
    with subprocess.Popen(command, stdin=theirs, stderr=subprocess.PIPE, text=True) as process:
        keys, said = iter(b"Sq"), ""
        for line in process.stderr:
            said += line
            if "Does it say" in line:
                _press(ours, theirs, next(keys))
    assert process.returncode == 0 and "auditor (10 of 30)" in said
    assert len(saved("again")) == 9 and open_model("again").architecture.taught == ("auditor",)


def _press(ours, theirs, key):
    """Once the terminal is raw, as going raw drops what was typed before."""
    while termios.tcgetattr(theirs)[3] & termios.ICANON:
        time.sleep(0.01)
    os.write(ours, bytes([key]))


def test_a_folder_of_the_users_is_never_written_in(lesson):
    Path("mine.teaching").mkdir()
    Path("mine.teaching/labels.jsonl").write_text("my notes")
    with pytest.raises(UsageError, match="mine.teaching: exists"):
        teach(lesson.settings(out="mine"))


def test_a_run_warns_of_a_relation_that_was_not_learnt_well(lesson):
    model = Path(shutil.copytree(lesson.folder / "model", "weak"))
    assert not make_plan(RunSettings(model="weak")).warnings
    manifest = json.loads((model / "model.json").read_text())
    manifest["estimated_precision"]["auditor"] = 0.3
    (model / "model.json").write_text(json.dumps(manifest))
    [warning] = make_plan(RunSettings(model="weak")).warnings
    assert "auditor was not learnt well" in warning
    assert "NOT LEARNT WELL" in str(replace(lesson.outcome, precision=0.3))


@pytest.mark.heavy
def test_train_keeps_what_a_model_was_taught(toy_model):
    from kgbuild.train.job import train

    def found(model):
        least = (manifest := open_model(model).manifest).calibration.logit(manifest.threshold)
        return {
            analysis.text
            for analysis in analysed(model, unseen)
            if any(f.relation == "fails" and f.logit > least for f in analysis.findings)
        }

    unseen = [document["text"] for document in toy_documents(60, seed=4)]
    examples = [d["text"] for d in toy_documents(30, seed=5) if not d["relations"]]
    marked = (re.sub(r"(\w+)(.*) (\w+)", r"[\1]\2 {\3}", text) for text in examples)
    Path("brief.toml").write_text(f"[relations.fails]\nexamples = {json.dumps([*marked])}")
    corpus = write_lines(Path("corpus.jsonl"), toy_documents(100, seed=3))
    given = {"corpus": [corpus], "ontology": "brief.toml", "out": "taught"}
    teach(TeachSettings(**given, **{"from": str(toy_model.folder)}))
    train(TrainSettings(**toy_settings(Path(), "taught", epochs=2)))

    truth = {text for text in unseen if "no effect" in text}
    assert len(found("taught") & truth) >= 0.8 * len(truth) and found("taught") <= truth
    assert len(found("model") ^ found("taught")) <= 1
