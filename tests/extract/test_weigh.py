import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.weigh import weigh
from kgbuild.models.folder import Calibration, Prior
from kgbuild.records.analysis import Analysis, Entity, Finding

KNOWN = Prior(known={"treats": 2})
PLAIN = Calibration()


def reading(text, **logits):
    """The network's logits for Zabox and mulitis, of which the graph knows that one treats."""
    spans = [re.search(name, text) for name in ("Zabox", "mulitis", "Kedan")]
    types = "Drug", "Symptom", "Drug"
    entities = tuple(Entity(t, (m.span(),)) for t, m in zip(types, spans, strict=True) if m)
    words = spans[0].span(), spans[1].span()
    findings = tuple(Finding(0, name, 1, logit=x, words=words) for name, x in logits.items())
    found = Analysis("", text, entities, findings=findings, sentences=split_sentences(text))
    return replace(found, known=frozenset({(0, "treats", 1)}))


def logits(analysis, prior, calibration=PLAIN):
    return {f.relation: f.logit for f in weigh(analysis, prior, calibration).findings}


@pytest.mark.parametrize(
    "text",
    [
        "Zabox acts on mulitis.",
        "Zabox acts on Kedan and mulitis.",
        "Zabox (10 mg, twice) acts on mulitis.",
        "We saw Zabox-resistant mulitis.",
        "In mulitis we gave them all Zabox.",
    ],
)
def test_a_known_fact_that_a_sentence_suggests_rises(text):
    assert logits(reading(text, treats=-2, causes=1), KNOWN) == {"treats": 0, "causes": 1}


@pytest.mark.parametrize(
    "text",
    [
        "The index has Zabox and mulitis.",
        "The index has Zabox, Kedan, other old remedies, and mulitis.",
        "Keywords: mulitis; Zabox.",
        "See Zabox (page 4, top) or the mulitis entry.",
        "We read papers on Zabox tablets as well as on mulitis.",
        "| Zabox | mulitis |",
        "Zabox / mulitis",
        "Topics\n\n- Zabox\n- mulitis",
        "Zabox is sold here. Nobody has heard of mulitis.",
    ],
)
def test_a_known_pair_that_is_only_listed_gains_nothing(text):
    assert logits(reading(text, treats=-2, causes=1), KNOWN) == {"treats": -2, "causes": 1}


def test_types_lower_a_fact_wherever_it_stands():
    prior = Prior(types={"causes": {"Drug": {"Symptom": -1}, "Symptom": {"Drug": -2}}})
    assert logits(reading("Zabox, mulitis", causes=1), prior, Calibration(slope=0.5)) == {
        "causes": -1
    }


def test_a_known_fact_that_the_text_does_not_suggest_is_not_written():
    assert logits(reading("Zabox acts on mulitis.", causes=1), KNOWN) == {"causes": 1}


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.floats(-5, 5), min_size=5, max_size=5))
def test_two_entities_are_never_surer_to_be_related_than_by_the_text_alone(numbers):
    treats, causes, shift, other_shift, by_relation = numbers
    types = {"treats": {"Drug": {"Symptom": shift}}, "causes": {"Drug": {"Symptom": other_shift}}}
    calibration = Calibration(slope=0.4, by_relation={"treats": by_relation}, slopes={"treats": 2})
    found = reading("Zabox acts on mulitis.", treats=treats, causes=causes)
    before, after = (
        max(calibration.odds(x, name) for name, x in logits(found, prior, calibration).items())
        for prior in (Prior(), Prior(types=types, known=KNOWN.known))
    )
    assert after <= before + 1e-9
