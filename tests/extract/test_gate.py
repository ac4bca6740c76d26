"""The gate and the terms, with the bundled networks."""

import shutil
from dataclasses import replace

import pytest

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.context import with_context
from kgbuild.extract.gating import fit_gate, stating
from kgbuild.models.folder import BUNDLED, TAGGER
from kgbuild.models.tagging import Tagging
from kgbuild.records.analysis import REFERENCE, Analysis, Finding, Mention
from tests.tiny import kinds


def split(text):
    return Analysis("", text, sentences=split_sentences(text))


def read_with(text, stated, mentions):
    """The sentences that are read, if the gate lets only this one through."""
    analysis = split(text)
    closed = frozenset(s[:2] for s in analysis.sentences if analysis.words(s[:2]) != stated)
    found = [Mention(text.index(w), text.index(w) + len(w), kind) for w, kind in mentions.items()]
    left = with_context(
        replace(analysis, passed_over=closed), found, kinds("Person", "Organization")
    )
    return [analysis.words(s[:2]) for s in analysis.sentences if s[:2] not in left]


NAMES = {"Ann Roos": "Person", "Ben Ash": "Person", "Halden": "Organization"}
OPENING = "Notes\n\nAnn Roos spoke. Ben Ash came. Halden grew. Rain fell. "


@pytest.mark.parametrize(
    ("stated", "pointed"),
    [("He left.", ["Ben Ash came."]), ("It failed.", ["Halden grew."]), ("We won.", [])],
)
def test_the_title_is_read_and_so_is_what_a_pronoun_points_back_to(stated, pointed):
    mentions = NAMES | {stated[:2]: REFERENCE}
    assert read_with(OPENING + stated, stated, mentions) == ["Notes", *pointed, stated]


def test_a_list_is_read_with_its_lead_in():
    text = "Notes\n\nRain fell.\n\nThese were elected:\n\nAnn Roos"
    assert read_with(text, "Ann Roos", {}) == ["Notes", "These were elected:", "Ann Roos"]


FILLERS = "The road was wet all week.|Nobody knows why.|Prices may rise again.|It was late.".split(
    "|"
)


def labelled(number):
    name = ["Ann Roos", "Ben Ash", "Ivo Lund"][number % 3]
    fact = f"The tower was designed by {name} in 19{number:02}."
    text = " ".join([FILLERS[number % 4], fact, FILLERS[(number + 1) % 4]])
    span = text.index(fact), text.index(fact) + 9
    return replace(split(text), findings=(Finding(0, "architect", 1, span),))


@pytest.mark.parametrize(("documents", "passed_over"), [(40, 2), (10, 0)])
def test_a_fitted_gate_keeps_what_states_a_fact_and_with_few_facts_keeps_all(
    tmp_path, documents, passed_over
):
    folder = shutil.copytree(BUNDLED / TAGGER, tmp_path / "tagger")
    fit_gate(folder, "architect", [labelled(n) for n in range(documents)], alone=True)
    unseen = labelled(50)
    [found] = Tagging(folder)([unseen])
    assert stating(unseen).tolist() == [False, True, False]
    assert unseen.sentences[1][:2] not in found.passed_over
    assert len(found.passed_over) == passed_over


def test_a_later_gate_opens_only_sentences_that_name_something(tmp_path):
    folder = shutil.copytree(BUNDLED / TAGGER, tmp_path / "tagger")
    analysis = split("Nobody knows why. Rain is not as rare as London thinks. Prices may rise.")
    [before] = Tagging(folder)([analysis])
    fit_gate(folder, "always open", [])
    [after] = Tagging(folder)([analysis])
    assert before.passed_over - after.passed_over == {analysis.sentences[1][:2]}


def test_a_later_gate_opens_only_for_the_types_of_its_relation(tmp_path):
    folder = shutil.copytree(BUNDLED / TAGGER, tmp_path / "tagger")
    analysis = split("Rain is not as rare as London thinks. Prices may rise by 12% in 2019.")
    [before] = Tagging(folder)([analysis])
    fit_gate(folder, "always open", [], types=["Place"])
    [after] = Tagging(folder)([analysis])
    assert len(before.passed_over) == 2 and after.passed_over == {analysis.sentences[1][:2]}


def test_two_sentences_that_one_name_joins_are_both_read():
    analysis = split("A title.\n\nIn 2005 she joined Yahoo! Japan in Tokyo. It rained.")
    spans = [sentence[:2] for sentence in analysis.sentences]
    name = Mention(analysis.text.index("Yahoo"), analysis.text.index(" in Tokyo"), "Organization")
    assert len(spans) == 4
    closed = replace(analysis, passed_over=frozenset(spans))
    assert with_context(closed, [name], {"Organization": "organisation"}) == {spans[3]}
