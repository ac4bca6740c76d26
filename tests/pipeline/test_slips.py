"""No slip of the hand costs a file, and nothing that kgbuild wrote is read as a document."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kgbuild
from kgbuild.cli import main
from kgbuild.io import storage
from kgbuild.pipeline import retention
from tests.corpora import life, read_facts, triples, write_corpus

FORMATS = "ttl nt nq trig jsonld jsonl parquet graphml html ttl.gz parquet.gz neo4j".split()
RECORD = json.dumps({"text": life(1)}) + "\n"
LIKE_TEXTS = json.dumps({"source": "wire", "document": "a.txt", "text": life(2)}) + "\n"


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(arguments, why, capsys):
    before = files()
    with pytest.raises(SystemExit) as stop:
        main(arguments.split())
    assert (stop.value.code, files()) == (2, before)
    assert why in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "why"),
    [
        ("c --out c/news.jsonl", "did not write"),
        ("c --out g.ttl --texts c/news.jsonl", "did not write"),
        ("c --out g.ttl --texts c/chunks.jsonl", "did not write"),
        ("c --out g.ttl --report c/a.txt", "did not write"),
        ("--out c/news.jsonl c/chunks.jsonl", "did not write"),
        ("c --out link.jsonl", "did not write"),
        ("c --out own.ttl", "did not write"),
        ("c/news.jsonl --out c/../c/news.jsonl", "is an input"),
        ("c --out g.ttl --config run.toml --report run.toml", "is an input"),
        ("c --out g.jsonl --texts ./g.jsonl", "two outputs"),
        ("c --out my.neo4j", "documents.csv"),
        ("c --out new.neo4j --texts new.neo4j/facts.csv", "would write over"),
        ("c --out g.ttl --work .", "format.json"),
        ("c --out g.ttl --work project", "corpora"),
        ("c --out g.ttl --work w --report w/format.json", "would write over"),
        ("c --out g.ttl --work s3:/bob:pw@bucket/work", "neither a path nor a URL"),
        ("c --out g.ttl --report /dev/null", "device"),
    ],
)
def test_a_run_that_would_cost_a_file_is_refused_before_any_work(arguments, why, capsys):
    write_corpus({"a.txt": life(0), "news.jsonl": RECORD, "chunks.jsonl": LIKE_TEXTS}, "c")
    own = {"own.ttl": "<urn:a> <urn:b> 1 .", "run.toml": "strict = true"}
    own |= {"format.json": '{"format": 1, "font": "serif"}', "project/corpora/a.txt": "Mine."}
    write_corpus(own | {"my.neo4j/documents.csv": "text\nMine."}, ".")
    Path("link.jsonl").symlink_to("c/news.jsonl")
    assert_refused(f"run {arguments}", why, capsys)


def test_our_own_output_is_kept_if_it_is_read_only_or_of_another_kind(capsys):
    kgbuild.run(write_corpus(1), ["g.jsonl", "g.ttl"])
    assert_refused("run corpus --out new.ttl --texts g.jsonl", "earlier graph", capsys)
    Path("g.ttl").chmod(0o444)
    assert_refused("run corpus --out g.ttl", "read-only", capsys)


def test_a_file_of_errors_replaces_no_labels(capsys):
    Path("labels.jsonl").write_text(RECORD)
    assert_refused("evaluate labels.jsonl --errors labels.jsonl", "is an input", capsys)
    assert_refused("evaluate other.jsonl --errors labels.jsonl", "did not write", capsys)


def test_earlier_outputs_in_the_corpus_are_replaced_and_never_read():
    write_corpus({"a.txt": life(0), "b.txt": life(1), "chunks.jsonl": LIKE_TEXTS})
    outputs = {"out": [f"corpus/g.{name}" for name in FORMATS], "work": "corpus/work"}
    for _ in range(2):
        kgbuild.run("corpus", **outputs, texts="corpus/t.jsonl", report="corpus/r.json")
    shutil.make_archive("corpus/backup", "zip", "corpus", "t.jsonl")
    Path("corpus/b.txt").unlink()
    Path("corpus").rename("moved")
    summary = kgbuild.run("moved", "out.jsonl", strict=True)
    assert summary.documents == 2
    assert {subject for subject, _, _ in triples(read_facts())} == {"Anna Brook", "Eva Falk"}
    assert kgbuild.run("moved/t.jsonl", "out.jsonl").documents == 3, "unless it is asked for"


def test_a_rerun_clears_what_a_kill_left_but_not_what_is_being_written():
    dies = "with storage.atomic('out.jsonl'): os.kill(os.getpid(), 9)"
    code = f"import os\nfrom kgbuild.io import storage\n{dies}"
    assert subprocess.run([sys.executable, "-c", code]).returncode == -signal.SIGKILL
    [left] = Path().glob(".*.partial")
    Path(".mine.partial").touch()
    with storage.atomic("other.txt") as stream:
        kgbuild.run(write_corpus(1), "out.jsonl")
        stream.write(b"whole")
    assert not left.exists() and Path(".mine.partial").exists()
    assert Path("other.txt").read_text() == "whole"


def git(*arguments):
    return subprocess.check_output(["git", *arguments], text=True, stderr=subprocess.DEVNULL)


def test_the_work_folder_is_hidden_from_other_users_and_from_git():
    Path("known.csv").write_text("name\nBergen\n")
    kgbuild.run(write_corpus(1), "out.jsonl", kg="known.csv")
    git("init")
    assert ".kgbuild" not in git("status", "--short", "--untracked-files")
    assert Path(".kgbuild").stat().st_mode & 0o777 == 0o700


def test_a_folder_of_the_users_can_hold_the_work_and_stays_as_it_was():
    write_corpus({"notes.txt": "Mine."}, "shared")
    Path("shared").chmod(0o755)
    kgbuild.run(write_corpus(1), "out.jsonl", work="shared")
    git("init")
    assert "notes.txt" in (status := git("status", "--short", "-u")) and "corpora" not in status
    modes = [Path(name).stat().st_mode & 0o777 for name in ("shared", "shared/corpora")]
    assert modes == [0o755, 0o700]


def stored_corpora():
    return len(list(Path(".kgbuild/corpora").glob("*/texts")))


def test_a_corpus_that_moved_leaves_no_texts_behind_and_is_not_scored_again():
    kgbuild.run(write_corpus(3), "out.jsonl")
    shutil.copytree("corpus", "copy")
    kgbuild.run("copy", "out.jsonl")
    assert stored_corpora() == 2
    Path("corpus").rename("moved")
    Path("moved/000.txt").unlink()
    assert kgbuild.run("moved", "out.jsonl").extracted == 0
    assert stored_corpora() == 2


def test_a_corpus_that_is_missing_keeps_its_work_for_a_month(monkeypatch):
    kgbuild.run(write_corpus({"a.txt": life(0)}, "mounted"), "out.jsonl")
    shutil.rmtree("mounted")
    now = time.time()
    for days, expected in ((0, 2), (29, 2), (31, 1)):
        monkeypatch.setattr(retention.time, "time", lambda days=days: now + days * 86_400)
        kgbuild.run(write_corpus({"a.txt": life(1)}), "out.jsonl")
        assert stored_corpora() == expected


@pytest.mark.parametrize("theirs", ["m/model.json", "m.training/notes.txt", "m.training/model/a"])
def test_training_replaces_no_folder_of_the_users(theirs, capsys):
    write_corpus({theirs: '{"format": "layers-model"}', "labels.jsonl": RECORD}, ".")
    assert_refused("train labels.jsonl --out m", "will not be replaced", capsys)


def test_a_new_model_keeps_the_users_files_in_the_old_ones_folder(toy_model):
    from kgbuild.models.folder import open_model
    from kgbuild.train import destination

    shutil.copytree(toy_model.folder, "m")
    write_corpus({"data/labels.jsonl": RECORD, ".git/HEAD": "main"}, "m")
    out = destination.checked_destination("m")
    workshop = destination.open_workshop(out)
    shutil.copytree(toy_model.folder, workshop / "model", ignore=shutil.ignore_patterns("metrics*"))
    destination.deliver(workshop, out)
    assert Path("m/data/labels.jsonl").read_text() == RECORD and Path("m/.git/HEAD").exists()
    assert os.listdir() == ["m"] and not Path("m/metrics.jsonl").exists()  # noqa: PTH208
    assert open_model("m").manifest == toy_model.manifest
