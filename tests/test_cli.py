import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kgbuild.cli import main
from kgbuild.models.describe import describe
from kgbuild.models.folder import BUNDLED, open_model
from tests.corpora import KGBUILD, command, read_facts, write_corpus

EMPTY_ONTOLOGY = "<urn:x:likes> a <http://www.w3.org/2002/07/owl#ObjectProperty> ."


def call(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(arguments))
    return stop.value.code or 0, *capsys.readouterr()


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kgbuild", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and "Usage: kgbuild" in result.stdout
    assert not imported & {
        "numpy",
        "spacy",
        "pydantic",
        "duckdb",
        "pyarrow",
        "ray",
        "torch",
        "rich",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere --out out.ttl", "'nowhere' was not found"),
        ("corpus", "needs a corpus and a target"),
        ("corpus --out out.xyz", "unknown kind of target"),
        ("corpus --out corpus/000.txt/out.ttl", "cannot write the graph"),
        ("corpus --out out.ttl --work corpus/000.txt", "cannot write the work folder"),
        (
            "corpus --out out.ttl --config typo.toml",
            "min_confidance: unknown key. Did you mean min_confidence?",
        ),
        ("corpus --out out.ttl --config corpus/000.txt", "line 1"),
        ("corpus --out out.ttl --min-confidence 90", "less than or equal to 1"),
        ("corpus --out out.ttl --base nonsense", "absolute IRI"),
        ("corpus --out out.ttl --model nowhere", "no such model folder"),
        ("corpus --out out.ttl --model corpus", "not a kgbuild model"),
        ("corpus --out out.ttl --entities nowhere", "no spaCy package or folder"),
        ("corpus --out out.ttl --ontology none.ttl", "can extract none of its properties (likes"),
        ("corpus --out out.ttl --kg nowhere.ttl", "nowhere.ttl"),
        ("corpus --out out.ttl --kg out.ttl", "is an input of this run"),
        ("corpus --out out.ttl --only-new", "need an input graph"),
    ],
)
def test_a_wrong_call_is_explained_before_any_work(capsys, arguments, message):
    write_corpus(1)
    write_corpus(
        {"out.ttl": "earlier", "typo.toml": "min_confidance = 1", "none.ttl": EMPTY_ONTOLOGY}, "."
    )
    code, _, error = call(capsys, "run", *arguments.split())
    assert (code, message in error) == (2, True), error
    assert Path("out.ttl").read_text() == "earlier" and not Path(".kgbuild").exists()


@pytest.mark.parametrize(
    "file", ["model.json", "ontology.ttl", "relations/encoder.onnx", "entities/config.cfg"]
)
def test_a_damaged_model_is_named(capsys, file):
    shutil.copytree(BUNDLED, "model")
    Path("model", file).write_bytes(Path("model", file).read_bytes()[:300])
    code, _, error = call(capsys, "run", write_corpus(1), "--out", "out.ttl", "--model", "model")
    assert (code, file in error) == (2, True), error


def test_a_wrong_training_key_names_its_table(capsys):
    Path("a.toml").write_text("[train.relations]\nepoks = 1")
    code, _, error = call(capsys, "train", "--config", "a.toml")
    assert code == 2 and "relations.epoks: unknown key. Did you mean epochs?" in error


def test_the_flag_wins_over_the_config_file_and_the_summary_goes_to_standard_error():
    write_corpus(2)
    Path("a.toml").write_text('corpus = "corpus"\nout = "out.jsonl"\nmin-confidence = 1')
    result = command("run", "--config", "a.toml", "--min-confidence", "0.5")
    assert (result.returncode, result.stdout) == (0, "")
    assert (
        "2 documents (2 newly extracted), 16 words" in result.stderr and "\x1b" not in result.stderr
    )
    assert f"{len(read_facts())} facts" in result.stderr and read_facts()


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    arguments = [*KGBUILD, "run", write_corpus(2), "--out", "out.ttl"]
    process = subprocess.Popen(arguments, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    shown = b""
    os.close(theirs)
    while b"Wrote" not in shown:
        shown += os.read(ours, 65536)
    assert process.wait() == 0 and b"Extracting" in shown and "━".encode() in shown


def test_info_lists_what_the_bundled_model_knows(capsys):
    code, out, _ = call(capsys, "info")
    assert code == 0 and "108 relations" in out and "Licence: " in out
    assert "officer <http://www.wikidata.org/prop/direct/P169>\n      Organization -> Person" in out


def test_info_counts_a_tagger_that_reads_the_input_graph():
    assert not open_model().architecture.knowledge_tokens
    assert "(K-BERT): yes" in describe(open_model())
