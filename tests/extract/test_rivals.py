from dataclasses import replace
from types import SimpleNamespace

import pytest

from kgbuild.extract.rivals import Rivals
from kgbuild.records.analysis import Analysis, Pair, Slot
from tests.tiny import named

TYPES = ["Firm", "Firm", "Firm", "Date", "Firm", "Firm"]
SLOTS = [Slot(n, n + 1, n // 4, n, kind, (n, n + 1)) for n, kind in enumerate(TYPES)]
TEXT = Analysis("", "abcdef", tuple(named(s.type, "", (s.span,)) for s in SLOTS))


def standing(logits, channel="taught", symmetric=False):
    model = SimpleNamespace(
        architecture=SimpleNamespace(taught=["taught"]),
        properties={"taught": SimpleNamespace(symmetric=symmetric)},
        rules=lambda: SimpleNamespace(rules=[("taught", "Firm", "Firm")]),
    )
    scored = [Pair(SLOTS[s], channel, SLOTS[o], logit) for (s, o), logit in logits.items()]
    after = Rivals(model)(replace(TEXT, scored=scored), floor=-5)
    return {(p.subject.entity, p.object.entity): p.logit for p in after.scored}


def test_the_best_pair_lowers_the_others_of_its_sentence_only():
    assert standing({(0, 1): 6, (0, 2): 2, (1, 2): -4, (4, 5): 1}) == {
        (0, 1): 6,
        (0, 2): 0,
        (4, 5): 1,
    }


@pytest.mark.parametrize(("symmetric", "more"), [(False, {}), (True, {(1, 0): 4.5})])
def test_two_names_hold_one_way_unless_the_relation_is_symmetric(symmetric, more):
    assert standing({(0, 1): 6, (1, 0): 5}, symmetric=symmetric) == {(0, 1): 6} | more


def test_a_pair_of_the_wrong_types_is_no_rival():
    assert standing({(0, 1): 2, (0, 3): 9}) == {(0, 1): 2}


def test_a_trained_relation_has_no_rivals():
    logits = {(0, 1): 6, (1, 0): 5, (0, 2): 2}
    assert standing(logits, "trained") == logits
