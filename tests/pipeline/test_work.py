"""A run never redoes or loses work."""

import errno
import os
import shutil
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest

import kgbuild
from kgbuild.extract import stages
from kgbuild.extract.detect import Detector
from kgbuild.pipeline import tasks
from tests.corpora import KGBUILD, life, read_facts, shards, stored_rows, write_corpus
from tests.ports import wait_until


def run(corpus="corpus", **settings):
    return kgbuild.run(corpus, "out.jsonl", **{"batch_chars": 100} | settings)


def assert_as_fresh(**settings):
    kgbuild.run("corpus", "fresh.jsonl", work="fresh", **settings)
    shutil.rmtree("fresh")
    assert Path("out.jsonl").read_bytes() == Path("fresh.jsonl").read_bytes() != b""


def forbid(monkeypatch, owner, name):
    def refuse(*_):
        raise kgbuild.KgbuildError(f"{name} must not be called")

    monkeypatch.setattr(owner, name, refuse)


def test_a_rerun_reads_no_file_and_loads_no_model_even_for_a_new_threshold(monkeypatch):
    first = run(write_corpus(6))
    forbid(monkeypatch, tasks, "read_file")
    forbid(monkeypatch, stages, "load_scorer")
    assert run().facts == first.facts > 0
    assert run(min_confidence=1).facts == 0


def test_only_new_and_edited_texts_are_scored_and_old_ones_are_cleaned_up():
    run(write_corpus(6))
    write_corpus({"001.txt": life(20), "new.txt": life(21)})
    Path("corpus/002.txt").unlink()
    Path("corpus/003.txt").rename("corpus/moved.txt")
    assert run().extracted == 2
    assert stored_rows("texts") == stored_rows("scores") == 6
    assert_as_fresh()


def test_an_edit_that_keeps_size_and_time_is_noticed():
    run(write_corpus({"a.txt": life(0)}))
    before = Path("corpus/a.txt").stat()
    write_corpus({"a.txt": life(0).replace("1800", "1900")})
    os.utime("corpus/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run().extracted == 1


def test_one_edited_record_of_a_file_that_spans_shards_is_all_that_is_scored(monkeypatch):
    monkeypatch.setattr(tasks, "SHARD_CHARS", 100)
    lines = "".join(f'{{"text": "{life(n)}"}}\n' for n in range(9))
    run(write_corpus({"a.jsonl": lines}))
    assert len(shards("texts")) == 3
    write_corpus({"a.jsonl": lines.replace("1804", "1904")})
    assert run().extracted == 1
    shards("texts")[1].unlink()
    assert (run().documents, stored_rows("texts")) == (9, 9)


def test_corpora_share_a_work_folder_and_each_others_scores():
    run(write_corpus(3))
    assert run(write_corpus(4, "other")).extracted == 1
    assert run().extracted == 0
    assert {e["source"] for fact in read_facts() for e in fact["evidence"]} == {"corpus"}


def test_a_change_to_scoring_keeps_the_mentions_and_the_texts(monkeypatch):
    run(write_corpus(3))
    with monkeypatch.context() as patch:
        forbid(patch, tasks, "read_file")
        forbid(patch, Detector, "__call__")
        assert run(max_mentions=64).extracted == stored_rows("scores") == 3
    assert_as_fresh(max_mentions=64)


def test_a_row_of_an_input_graph_scores_only_the_texts_that_it_touches():
    run(write_corpus(6))
    terms = "id,label,type\nurn:known:1,Anna Brook,Person\n"
    Path("terms.csv").write_text(terms)
    assert run(kg="terms.csv").extracted == 1
    Path("terms.csv").write_text(f"{terms}urn:known:2,Leeds,Place\nurn:known:3,Lima,Place\n")
    summary = run(kg="terms.csv", changes="new.jsonl")
    assert (summary.extracted, summary.linked, stored_rows("scores")) == (1, 2, 6)
    assert read_facts("new.jsonl") == []
    assert_as_fresh(kg="terms.csv")


def test_another_model_scores_everything_again(toy_model):
    run(write_corpus({"a.txt": "Zabox relieves mulitis."}))
    assert run(model=toy_model.folder).extracted == 1
    assert [fact["predicate"]["label"] for fact in read_facts()] == ["treats"]


@pytest.mark.parametrize("kind", ["texts", "scores"])
@pytest.mark.parametrize("damage", ["torn", "flipped"])
def test_a_damaged_shard_is_redone(kind, damage):
    run(write_corpus(6))
    shard = shards(kind)[0]
    content = shard.read_bytes()
    shard.write_bytes(
        content[:-99] if damage == "torn" else content[:60] + bytes(20) + content[80:]
    )
    assert run().extracted == (0 if kind == "texts" else 2)
    assert_as_fresh()


def test_an_empty_listing_removes_no_work():
    run(write_corpus(2))
    for file in Path("corpus").iterdir():
        file.unlink()
    with pytest.raises(kgbuild.KgbuildError, match="no file to read"):
        run()
    assert stored_rows("scores") == 2 and read_facts()


def test_a_work_folder_of_a_later_format_is_refused():
    write_corpus({"format.json": '{"format": 3}'}, ".kgbuild")
    with pytest.raises(kgbuild.UsageError, match="format 3"):
        run(write_corpus(1))


@pytest.mark.parametrize(
    ("fault", "reason"), [(lambda: 1 / 0, "failed"), (lambda: time.sleep(60), "took too long")]
)
def test_a_document_that_raises_or_hangs_costs_no_other(monkeypatch, fault, reason):
    split = stages.split_sentences
    with monkeypatch.context() as patch:
        patch.setattr(stages, "split_sentences", lambda t: fault() if t == life(1) else split(t))
        summary = run(write_corpus(4), document_timeout=2, batch_chars=1000)
    assert [(skip.document, skip.reason) for skip in summary.skipped] == [("001.txt", reason)]
    assert (summary.documents, run().extracted) == (3, 1)


def test_a_full_disk_leaves_earlier_work_and_the_output_whole(monkeypatch):
    run(write_corpus(2))
    before, fsync, calls = Path("out.jsonl").read_bytes(), os.fsync, []

    def fills_up(descriptor):
        calls.append(descriptor)
        if len(calls) > 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(kgbuild.KgbuildError, match="No space left"):
        patch.setattr(os, "fsync", fills_up)
        run(write_corpus(10))
    assert Path("out.jsonl").read_bytes() == before
    assert run().extracted < 8
    assert_as_fresh()


def start(out="out.jsonl"):
    Path("small.toml").write_text("batch_chars = 100")
    arguments = ["run", "corpus", "--out", out, "--config", "small.toml"]
    # Tests that run in the background would pass on their deafness to Ctrl-C.
    hearing = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(
        [*KGBUILD, *arguments], stderr=subprocess.PIPE, text=True, preexec_fn=hearing
    )


def test_kills_and_ctrl_c_end_in_the_clean_runs_graph():
    write_corpus(200)
    for stop, after in ((signal.SIGKILL, 10), (signal.SIGINT, 30)):
        process = start()
        wait_until(lambda after=after: len(shards("scores")) >= after, "shards")
        process.send_signal(stop)
        message = process.communicate(timeout=30)[1]
    assert process.returncode == 1 and "run the same command again" in message
    assert "Traceback" not in message and not Path("out.jsonl").exists()
    assert run().extracted <= 200 - 2 * 30
    assert_as_fresh()


def test_two_runs_at_once_do_the_work_once():
    write_corpus(40)
    processes = [start(), start("other.jsonl")]
    messages = [process.communicate(timeout=300)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], messages
    assert Path("out.jsonl").read_bytes() == Path("other.jsonl").read_bytes()
    assert sorted("(0 newly extracted)" in message for message in messages) == [False, True]


def test_corpus_work_folder_and_targets_can_be_on_s3(s3):
    s3.put(write_corpus(4) + "/", "bucket/corpus/", recursive=True)
    places = {
        "corpus": "s3://bucket/corpus",
        "out": "s3://bucket/out.jsonl",
        "work": "s3://bucket/work",
    }
    assert kgbuild.run(**places).extracted == 4
    write_corpus({"001.txt": life(9)})
    s3.put_file("corpus/001.txt", "bucket/corpus/001.txt")
    assert kgbuild.run(**places, changes="s3://bucket/new.jsonl").extracted == 1
    s3.get_file("bucket/new.jsonl", "new.jsonl")
    changes = {(line["change"], line["evidence"][0]["text"]) for line in read_facts("new.jsonl")}
    assert changes == {("added", life(9)), ("removed", life(1))}
    assert len(s3.find("bucket/work/corpora/.snapshots")) == 1
    s3.get_file("bucket/out.jsonl", "out.jsonl")
    assert_as_fresh()
    assert not [name for name in s3.find("bucket") if "partial" in name or "/runs/" in name]
