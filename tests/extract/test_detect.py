import pytest
import spacy

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.detect import Detector
from tests.tiny import kinds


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
    mentions, _ = Detector(str(tmp_path), kinds("Organization", "Place"), {})(
        text, split_sentences(text)
    )
    assert [text[mention.start : mention.end] for mention in mentions] == names
    assert mentions[0].type == "Organization"
