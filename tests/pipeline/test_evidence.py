"""Evidence is short, says where it comes from, and grows no faster than the text."""

import json
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kgbuild
from kgbuild.english.sentences import split_sentences
from kgbuild.extract.excerpts import MOST_CHARS, MOST_SENTENCES, excerpt_of
from tests.corpora import life, read_facts, shards, write_corpus


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([1, 3, 40, 700]), min_size=1, max_size=7), st.data())
def test_an_excerpt_is_bounded_and_keeps_both_names_offsets(lengths, data):
    text = " ".join("Then " + "rain " * words + "fell." for words in lengths)
    starts = [n for n in range(len(text)) if text.startswith(("rain", "Then"), n)]
    pair = data.draw(st.lists(st.sampled_from(starts), min_size=2, max_size=2, unique=True))
    subject, object_ = ((start, start + 4) for start in pair)
    found = excerpt_of(text, split_sentences(text), subject, object_, "Person")
    assert found.end - found.start <= MOST_CHARS
    assert len(split_sentences(text[found.start : found.end])) <= MOST_SENTENCES
    assert all(found.start <= s < e <= found.end for s, e in (found.subject, found.object))
    names = found.subject_name or found.subject, found.object_name or found.object
    assert names == (subject, object_)


def test_a_far_name_is_given_apart_from_the_pronoun_that_stands_for_it(extractor):
    text = "Corvin Hale is an engineer. " + "It rained. It blew. " * 3 + "He was born in Leeds."
    [fact] = [f for f in extractor.extract(text) if f.predicate.label == "place of birth"]
    [evidence] = fact.evidence
    assert evidence.text == "He was born in Leeds."
    spans = evidence.subject, evidence.subject_name
    assert [text[slice(*span)] for span in spans] == ["He", "Corvin Hale"]


def test_evidence_has_its_records_title_date_and_url_with_no_flag():
    about = {"title": "A life", "date": "2019-03-04", "url": "https://example.org/a?b=<c>"}
    kgbuild.run(write_corpus({"a.jsonl": json.dumps(about | {"text": life(0)})}), "out.jsonl")
    assert {key: read_facts()[0]["evidence"][0][key] for key in about} == about


def cost(sentences, joint):
    names = ("".join("bcdfgklmrt"[int(d)] + "a" for d in str(n)) for n in range(100, 100_000))
    lines = [f"She studied at {next(names).title()} University." for _ in range(sentences)]
    name = f"{sentences}"
    write_corpus({"a.txt": joint.join(["Eva Falk is a chemist.", *lines])}, name)
    started = time.process_time()
    summary = kgbuild.run(name, "out.jsonl", work=f"work-{name}", ray="off")
    assert summary.facts > sentences / 20
    stored = sum(path.stat().st_size for path in shards("scores", f"work-{name}"))
    return time.process_time() - started, stored, Path("out.jsonl").stat().st_size


@pytest.mark.parametrize("joint", [" ", "\n"], ids=["one line", "wrapped"])
def test_ten_times_one_paragraph_costs_at_most_twelve_times_as_much(joint):
    for small, large in zip(cost(100, joint), cost(1000, joint), strict=True):
        assert large <= 12 * small
