import math
from dataclasses import replace

import numpy as np
import pytest

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.doubts import with_doubts
from kgbuild.models.architecture import read_network
from kgbuild.models.folder import BUNDLED, TAGGER
from kgbuild.models.heads.tagger import decode
from kgbuild.models.windows import windows
from kgbuild.records.analysis import Analysis, Doubt, Entity, Finding, Link

TEXT = "Roos joined Touche. He left Touche."
FACT = Finding(0, "P108", 1, logit=3, words=((0, 4), (12, 18)))
FIRM = Entity("Organization", ((12, 18), (28, 34)))
BOTH = [Doubt(12, 18, 0.5), Doubt(28, 34, 0.6)]


@pytest.mark.parametrize(
    ("changes", "chance"),
    [
        ({"doubts": BOTH}, 0.6),
        ({"doubts": BOTH[:1]}, 1),
        ({"doubts": [Doubt(0, 4, 0.5), *BOTH]}, 0.3),
        ({"doubts": [Doubt(0, 4, 0.5)], "subject": (0, 4)}, 1),
        (
            {"doubts": [Doubt(0, 4, 0.5)], "findings": [replace(FACT, words=((20, 22), (28, 34)))]},
            0.5,
        ),
    ],
)
def test_a_fact_falls_by_the_doubt_of_each_name_at_its_surest(changes, chance):
    analysis = Analysis("", TEXT, (Entity("Person", ((0, 4),)), FIRM), findings=(FACT,))
    [finding] = with_doubts(replace(analysis, **changes), 2).findings
    assert finding.logit == pytest.approx(3 + 2 * math.log(chance))


def test_a_name_that_the_input_graph_has_is_not_doubted():
    entities = Entity("Person", ((0, 4),)), replace(FIRM, link=Link("urn:x", "Touche"))
    analysis = Analysis("", TEXT, entities, findings=(FACT,), doubts=BOTH)
    assert with_doubts(analysis, 2).findings == (FACT,)


def test_a_name_is_doubted_if_the_word_beside_it_might_belong_to_it():
    text = "we met oslo and then rome"
    analysis = Analysis("", text, sentences=split_sentences(text))
    some = windows(*read_network(BUNDLED / TAGGER), analysis)
    sure, opens, unsure = [20, 0, 0], [0, 20, 0], [math.log(3), -20, 0]
    logits = np.array([sure, sure, sure, opens, unsure, sure, opens, sure], float)
    mentions, doubts, _ = decode(some, [logits], ["Place"])
    assert list(map(analysis.words, mentions)) == ["oslo", "rome"]
    assert doubts == [(7, 11, 0.75)]


def test_a_taught_relation_is_not_lowered():
    analysis = Analysis(
        "", TEXT, (Entity("Person", ((0, 4),)), FIRM), findings=(FACT,), doubts=BOTH
    )
    assert with_doubts(analysis, 2, ["P108"]).findings == (FACT,)
