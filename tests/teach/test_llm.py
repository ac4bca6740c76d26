"""`kgbuild teach --llm`, from descriptions to a model."""

import json
import random
import re
from types import SimpleNamespace

import pytest

import kgbuild
from kgbuild.cli import main
from kgbuild.labelled.evaluate import evaluate
from kgbuild.models.folder import open_model
from kgbuild.teach.llm.syllabus import read_syllabus
from tests.chat_servers import completion, mock_endpoint, passage_of
from tests.tiny import TOY_SCHEDULE, toy_documents, write_lines

KEY = "sk-only-for-tests"
BRIEF = """[relations.visits]
description = "the port where a ship lies"
subject = "Ship"
object = "Port"
qualifiers = ["start"]
[relations.sank]
description = "the ship that a ship sank"
[types.Ship]
description = "a vessel"
"""


def voyages(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        ship, port = ("".join(rng.choices("bdfklmnp", k=2)).title() + end for end in ("y", "um"))
        verb, year = rng.choice(["is at", "is at", "left"]), rng.choice([1999, 2010])
        yield f"{ship} {verb} {port} as of {year}."


def answer(body):
    ship, verb, port, year = re.fullmatch(
        r"(\w+) (.*) (\w+) as of (\d+)\.", passage_of(body)
    ).groups()
    entities = [{"names": [ship], "type": "Ship"}, {"names": [port], "type": "Port"}]
    fact = {"subject": ship, "relation": "visits", "object": port, "quote": verb, "start": year}
    return completion({"entities": entities, "facts": [fact] * (verb == "is at")})


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code or 0


@pytest.fixture
def command(tmp_path, toy_model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    write_lines(tmp_path / "corpus.jsonl", ({"text": text} for text in voyages(150, seed=1)))
    (tmp_path / "brief.toml").write_text(BRIEF)
    steps = {"entities": TOY_SCHEDULE | {"epochs": 4}, "relations": TOY_SCHEDULE | {"epochs": 8}}
    lines = (f"{part}.{k} = {json.dumps(v)}" for part in steps for k, v in steps[part].items())
    (tmp_path / "config.toml").write_text("\n".join(["[train]", *lines]))
    flags = ["--ontology", "brief.toml", "--config", "config.toml", "--from", toy_model.folder]
    with mock_endpoint(answer) as server:
        flags += ["--out", "model", "--llm", server.url]
        yield SimpleNamespace(words=["teach", "corpus.jsonl", *flags], server=server)


def test_descriptions_alone_teach_types_a_relation_and_its_qualifier(
    tmp_path, command, toy_model, capsys
):
    assert run(*command.words, "--llm-model", "big", "--passages", 120) == 0
    said = capsys.readouterr().err
    announced = int(
        re.search(r"up to 120 passages .* about ([\d,]+) tokens", said)[1].replace(",", "")
    )
    sent = sum(len(json.dumps(body)) for *_, body in command.server.requests) / 4
    assert len(command.server.requests) == 120 and announced == pytest.approx(sent, rel=0.1)
    assert re.search(r"visits: \d+ facts found, estimated precision (0\.9|1)", said)
    assert said.count(" -> ") == 5 and "sank: NOT LEARNT" in said

    extractor = kgbuild.load("model")
    [fact] = extractor.extract("Kpy is at Mdum as of 2010.")
    assert (fact.subject.type, fact.predicate.label, fact.object.label) == (
        "Ship",
        "visits",
        "Mdum",
    )
    assert fact.qualifiers == (kgbuild.Spell(start="2010"),)
    assert not extractor.extract("Kpy left Mdum as of 2010.")
    unseen = write_lines(tmp_path / "unseen.jsonl", toy_documents(60, seed=2))
    before, after = (evaluate(unseen, m, end_to_end=True) for m in (str(toy_model.folder), "model"))
    assert after["f1"] >= before["f1"] - 0.02

    labels = map(json.loads, (tmp_path / "model.teaching/labels.jsonl").open())
    assert {label["meta"]["by"] for label in labels} == {"model:big"}
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert KEY not in said and not any(KEY.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--llm and --llm-model go together"),
        (["--llm-model", "big", "--questions", 5], "asks you no questions"),
        (["--llm-model", "big", "--labels", "missing.json"], "missing.json"),
        (["--llm-model", "big", "--out", "."], "will not be replaced"),
    ],
)
def test_a_wrong_call_sends_nothing(command, capsys, flags, message):
    assert run(*command.words, *flags) == 2
    assert message in capsys.readouterr().err and not command.server.requests


def test_too_few_facts_write_no_model_and_the_answers_are_kept(tmp_path, command, capsys):
    for _ in range(2):
        assert run(*command.words, "--llm-model", "big", "--passages", 4) == 1
        assert "labelled passages state it, and 5 are needed" in capsys.readouterr().err
        assert len(command.server.requests) == 4 and not (tmp_path / "model").exists()


def test_a_class_is_a_new_type_if_it_is_described_or_nothing_stands_for_it(tmp_path):
    (tmp_path / "brief.ttl").write_text("""
        @prefix : <https://example.com/> . @prefix s: <https://schema.org/> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :Agent a owl:Class ; rdfs:comment "one who acts" . s:Person rdfs:subClassOf :Agent .
        :Yard rdfs:subClassOf s:Organization .
        :Bank rdfs:subClassOf s:Organization ; rdfs:comment "it lends" .
        :Ship a owl:Class . :Unused a owl:Class .
        :built rdfs:domain :Yard ; rdfs:range :Ship ; rdfs:comment "what it built" .""")
    syllabus = read_syllabus(str(tmp_path / "brief.ttl"), open_model())
    assert list(syllabus.new_types) == ["Bank", "Ship"]
    assert syllabus.lessons["built"].type_pairs == {("Organization", "Ship")}
