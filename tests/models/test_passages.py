import re
from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.english.sentences import split_sentences
from kgbuild.models.passages import Cutter
from kgbuild.records.analysis import Analysis, Entity
from tests.tiny import tiny_tokenizer

TOKENIZER = tiny_tokenizer()


def cut(text, window=64, max_mentions=12):
    """Each number in the text is an entity."""
    entities = [Entity("A", (match.span(),)) for match in re.finditer(r"\d+", text)]
    counts = Counter()
    cutter = Cutter(TOKENIZER, window, max_mentions)
    analysis = Analysis("", text, tuple(entities), sentences=split_sentences(text))
    return cutter.cut(analysis, counts), entities, counts


def met(passages):
    return {pair for p in passages for pair in combinations([s.entity for s in p.slots], 2)}


def test_the_name_that_opens_a_long_paragraph_stays_in_view():
    passages, *_ = cut("Take 1 a day. " + "Some take a day. " * 100 + "Some take 2.")
    assert met(passages) == {(0, 1)}


def test_the_ends_of_a_very_long_sentence_meet():
    assert met(cut("1 " + "a " * 900 + "2.")[0]) == {(0, 1)}


def test_a_paragraph_sees_the_sentence_before_it():
    passages, *_ = cut(
        "Some take a day. " * 6 + "Take 1.\n\n" + "Take 2. " + "Some take a day. " * 6
    )
    assert met(passages) == {(0, 1)}


def test_pairs_of_a_long_list_that_never_meet_are_counted():
    passages, _, counts = cut(", ".join(["7"] * 400) + ".")
    assert counts == {"pairs too far apart in one sentence": 400 * 399 // 2 - len(met(passages))}


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["a", "a " * 9, "42", "7", "1 2 3 4", ". Take", ".\n\nTake", "🧪"]),
        max_size=120,
    )
)
def test_passages_fit_and_neighbours_in_a_sentence_always_meet(words):
    text = " ".join(words)
    passages, entities, _ = cut(text)
    for passage in passages:
        assert len(passage.tokens) <= 64 and len(passage.slots) <= 12
        for slot in passage.slots:
            pieces = map(TOKENIZER.id_to_token, passage.tokens[slot.first : slot.last])
            assert "".join(pieces).replace("#", "") == text[slice(*slot.span)]
    spans = [entity.mentions[0] for entity in entities]
    beside = {(n, n + 1) for n in range(len(spans) - 1) if spans[n + 1][0] - spans[n][1] == 1}
    assert beside <= met(passages)
