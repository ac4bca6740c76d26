import pytest
import spacy

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.detect import Detector
from kgbuild.extract.spacy_pipeline import SpacyPipeline
from kgbuild.records.analysis import Analysis
from tests.tiny import kinds


def detect(folder, text, *types):
    detector = Detector(SpacyPipeline(str(folder)), "ruler", kinds(*types), {})
    return detector([Analysis("", text, sentences=split_sentences(text))])[0].detected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("He joined the Bank of Tasmania in Hobart.", ["Bank of Tasmania", "Hobart"]),
        ("The Bank of the Ozarks grew.", ["Bank of the Ozarks"]),
        ("The Bank of our fathers left Hobart.", ["Bank", "Hobart"]),
    ],
)
def test_no_name_ends_in_a_joining_word(tmp_path, text, names):
    nlp = spacy.blank("en")
    patterns = {"Bank of": "ORG", "Tasmania": "GPE", "Ozarks": "GPE", "Hobart": "GPE"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"pattern": words, "label": label} for words, label in patterns.items()]
    )
    nlp.to_disk(tmp_path)
    mentions = detect(tmp_path, text, "Organization", "Place")
    assert [text[mention.start : mention.end] for mention in mentions] == names
    assert mentions[0].type == "Organization"


@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("Karin T. Roos", "as its new Treasurer", "Person"),
        ("Omar Weiss", "to be Treasurer", "Person"),
        ("Karin Ltd", "as its Treasurer", "Organization"),
        ("Sefton Yards", "as its Treasurer", "Organization"),
        ("Charles Schwab", "as its broker", "Organization"),
    ],
)
def test_a_persons_name_that_is_given_a_post_is_no_firm(tmp_path, name, words, expected):
    nlp, text = spacy.blank("en"), f"The board chose {name} {words}."
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"pattern": name, "label": "ORG"}, {"pattern": "Treasurer", "label": "Role"}]
    )
    nlp.to_disk(tmp_path)
    assert detect(tmp_path, text, "Organization", "Person")[0].type == expected


def test_a_ticker_is_no_second_company(extractor):
    text = "Halden Marine, Inc. (NYSE: HMH) said that its chief executive, Ann Roos, will speak."
    ends = {end.label for fact in extractor.extract(text) for end in (fact.subject, fact.object)}
    assert "Halden Marine, Inc." in ends and "HMH" not in ends
