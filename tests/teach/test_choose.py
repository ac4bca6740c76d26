import json
import tracemalloc
from pathlib import Path

import pytest

from kgbuild.corpus.listing import resolve_corpora
from kgbuild.corpus.settings import ReadSettings
from kgbuild.models.folder import open_model
from kgbuild.records.analysis import Analysis
from kgbuild.teach import choose
from kgbuild.teach.brief import read_brief
from kgbuild.teach.choose import Shortlist, passages_of
from tests.teach.conftest import BRIEF

RARE = [f"Pell LLP audits the books of Firm {n}." for n in range(3)]


@pytest.fixture(scope="module")
def shortlist(tmp_path_factory):
    model, brief = open_model(), tmp_path_factory.mktemp("choose") / "brief.toml"
    brief.write_text(BRIEF)
    lessons = read_brief(str(brief), model, None).lessons

    def make(texts, budget=20, **more):
        return Shortlist((Analysis("", t) for t in texts), lessons, model.kinds, budget, **more)

    return make


def common(count):
    return (f"Firm {n} sold steel to Kerrow in the last year." for n in range(count))


def texts(passages):
    return [passage.text for passage in passages]


def test_a_relation_in_one_passage_of_a_thousand_is_found_in_any_order(shortlist):
    corpus = [*common(3000), "The auditors audited the independent financial accounts.", *RARE * 2]
    one, other = shortlist(corpus), shortlist(corpus[::-1])
    chosen = texts(one.likest() + one.random())
    assert set(chosen[:3]) == set(RARE)  # the likest passage of all has no two names
    assert chosen == texts(other.likest() + other.random())
    assert len(chosen) == len(set(chosen)) == 16


def test_it_goes_back_for_passages_like_the_unsure_ones(shortlist):
    wanted = "Roe & Dean reviewed the ledgers of Tilbury."
    found = shortlist([*(f"{text} It is independent." for text in common(100)), wanted])
    first = texts(found.likest())
    more = texts(found.like([["Harker reviewed Orlin's ledgers."]]))
    assert wanted not in first and more[0] == wanted and len(first + more) == 20


def test_passages_that_a_teacher_wants_come_first(shortlist):
    found = shortlist([*RARE, *common(100)], is_wanted=lambda passage: "Firm 77 " in passage.text)
    assert "Firm 77 " in found.likest()[0].text


def test_the_corpus_is_not_held_in_memory(shortlist, monkeypatch):
    monkeypatch.setattr(choose, "_FIRST", 100)
    tracemalloc.start()
    found = shortlist(text + " " * 2000 for text in common(2000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.total == 2000 and peak < 2000 * 2000 / 2


def test_passages_are_whole_sentences_after_their_documents_subject():
    text = " ".join(f"We opened shop number {n} in Leeds." for n in range(50))
    Path("filings.jsonl").write_text(json.dumps({"text": text, "company": "Kerrow"}))
    reading = ReadSettings(subject_field="company")
    passages = list(passages_of(resolve_corpora(["filings.jsonl"]), reading, [], context=True))
    assert len(passages) == 3 and {p.words(p.subject) for p in passages} == {"Kerrow"}
    assert " ".join(p.text[p.body :] for p in passages) == text
