import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.models import tokens
from kgbuild.models.architecture import read_network
from kgbuild.models.folder import BUNDLED, RELATIONS
from kgbuild.models.tokens import MARKS, tokenize, tokenize_spans

_, TOKENIZER = read_network(BUNDLED / RELATIONS)
TEXTS = st.text(" \n\t\xa0\u2009\u200b\u0301aAbé心1.,[SEP]$😀", max_size=60)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(TEXTS, max_size=4))
def test_remembered_words_give_the_tokens_and_places_that_the_tokenizer_gives(sentences):
    text, spans, expected = "", [], []
    for sentence in sentences:
        text += "gap"
        start, text = len(text), text + sentence
        spans.append((start, len(text)))
        whole = TOKENIZER.encode(sentence, add_special_tokens=False)
        places = zip(whole.ids, whole.offsets, strict=True)
        expected.append([(token, start + a, start + b) for token, (a, b) in places])
    rows, edges = tokenize_spans(TOKENIZER, text, spans)
    found = rows[["id", "start", "end"]].tolist()
    assert [found[a:b] for a, b in zip(edges, edges[1:], strict=False)] == expected


def test_marks_show_capitals_and_spaces():
    rows, _ = tokenize_spans(TOKENIZER, "UN-led Oslo 12", [(0, 14)])
    marks = [MARKS[mark] for mark in rows["mark"]]
    assert marks == ["upper", "other joined", "lower joined", "capital", "digit"]


@pytest.mark.parametrize("word", ["word{}", "x" * 50 + "{}"])
def test_the_memory_of_words_is_bounded(monkeypatch, word):
    monkeypatch.setattr(tokens, "_REMEMBERED", 20)
    tokens._memory.cache_clear()
    for number in range(100):
        assert tokenize(TOKENIZER, word.format(number))
    assert sum(map(len, tokens._memory(TOKENIZER))) < 150
