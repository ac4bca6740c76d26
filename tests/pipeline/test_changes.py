"""Periods and `--changes` in whole runs."""

import csv
import datetime
import json
from pathlib import Path

import pytest

import kgbuild
from kgbuild.extract import stages
from kgbuild.pipeline.history import History
from kgbuild.records.period import OUTSIDE, UNDATED
from kgbuild.targets.tables.changes import ChangesFile
from tests.corpora import NAMES, life, read_facts, shards, write_corpus


def filings(*numbers, folder="corpus"):
    """Life 0 has no date, and each other is of that day in May."""
    records = ({"id": n, "text": life(n), "date": n and f"2020-05-{n:02}" or ""} for n in numbers)
    return write_corpus({"a.jsonl": "".join(f"{json.dumps(r)}\n" for r in records)}, folder)


def run(corpus="corpus", **settings):
    return kgbuild.run(corpus, "out.jsonl", **{"changes": "new.jsonl"} | settings)


def news():
    lines = read_facts("new.jsonl")
    return {(line["change"], NAMES.index(line["subject"]["label"])) for line in lines}


def test_a_period_scores_and_writes_only_its_documents_and_loses_no_others_work():
    summary = run(filings(0, 1, 2, 3), until=datetime.date(2020, 5, 2), texts="texts.jsonl")
    assert (summary.documents, summary.extracted, len(read_facts("texts.jsonl"))) == (2, 2, 2)
    assert (summary.dropped[OUTSIDE], summary.dropped[UNDATED]) == (1, 1)
    assert news() == {("added", 1), ("added", 2)} and "no record" in summary.warnings[-1]
    assert f"{summary.facts} added, 0 ended, 0 removed" in str(summary)

    summary = run(since="2020-05-03", max_mentions=64)
    assert news() == {("added", 3)} and "differed in: model." in summary.warnings[-1]
    assert {fact["first_seen"] for fact in read_facts()} == {"2020-05-03"}

    assert "no document lies within the period" in run(since=2021).warnings[0]
    assert run(filings(0, 2, 3)).extracted == 2  # 2 was scored in the first run
    assert news() == {("added", 0), ("removed", 1)} and len(shards(".snapshots")) == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"since": "01/02/2020"}, "since = '01/02/2020': give a year, a month or a day"),
        ({"since": "2021", "until": "2020-12-31"}, "is after --until"),
        ({"until": "2020"}, "none has one"),
        ({"changes": "new.xlsx"}, r"\.csv, \.tsv or \.jsonl"),
        ({"changes": "mine.csv"}, "kgbuild did not write"),
    ],
)
def test_a_wrong_call_changes_no_file(settings, message):
    Path("mine.csv").write_text("change,subject\n")
    with pytest.raises(kgbuild.UsageError, match=message):
        run(filings(0), **settings)
    assert not list(Path().glob("*.jsonl"))


def test_no_change_is_lost_to_a_kill_or_made_by_a_documents_failure(monkeypatch):
    def dies(*_):
        raise KeyboardInterrupt

    run(filings(1, 2), changes=None)
    filings(1, 2, 3, folder="moved"), Path("corpus/a.jsonl").unlink(), Path("corpus").rmdir()
    for owner, step in ((ChangesFile, "write"), (History, "store")):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(owner, step, dies)
            run("moved")
    split = stages.split_sentences
    monkeypatch.setattr(stages, "split_sentences", lambda t: 1 / 0 if life(2) in t else split(t))
    summary = run("moved", max_mentions=64)
    assert len(summary.skipped) == 1 and news() == {("added", 3)}
    assert len(shards(".snapshots")) == 1


def test_corpora_that_take_turns_each_go_on_from_their_own_last_run_unless_that_is_damaged():
    run(filings(1), changes="corpus/new.csv")
    assert "differed in: corpora." in run(filings(2, folder="other")).warnings[-1]
    assert news() == {("removed", 1), ("added", 2)}
    summary = run(filings(1, 3), strict=True)
    assert news() == {("added", 3)} and not summary.warnings
    shards(".snapshots")[-1].write_bytes(b"PAR1")
    summary = run(changes="corpus/new.csv")
    rows = list(csv.DictReader(Path("corpus/new.csv").read_text("utf-8-sig").splitlines()))
    assert [row["change"] for row in rows] == ["added"] * summary.facts
    assert "damaged record" in summary.warnings[-1] and len(shards(".snapshots")) == 2
