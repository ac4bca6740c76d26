import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.english.sentences import keep_spans_whole, split_sentences


def texts_of(text, sentences=None):
    return [text[start:end] for start, end, _ in sentences or split_sentences(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee met J. R. Smith in St. Louis.", "It rained."],
        ["She joined Acme Inc. Holdings rose.", "Why?", '"No."', "Fine!"],
        ["She studied art.", "Paris had No. 5 on Jan. 3."],
        ["He left the U.S.", "The firm stayed."],
        ["Shares fell 4.5% at Acme Ltd. on Monday."],
        ["Anna Lee was\r\nborn in\r\nBergen."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(sentences):
    assert texts_of(" ".join(sentences)) == sentences


def test_headings_and_list_items_open_paragraphs():
    text = "Title\n\nOne. Two.\n- a\n- b"
    assert texts_of(text) == ["Title", "One.", "Two.", "- a", "- b"]
    assert [s.opens_paragraph for s in split_sentences(text)] == [True, True, False, True, True]


def test_text_with_no_full_stop_comes_in_bounded_pieces():
    pieces = texts_of("word " * 10_000)
    assert max(map(len, pieces)) <= 10_000
    assert "".join(pieces).split() == ["word"] * 10_000


def test_a_mention_is_never_cut_by_a_sentence_end():
    text = "She ran Yahoo! Japan. It grew."
    joined = keep_spans_whole(split_sentences(text), [(8, 20)])
    assert texts_of(text, joined) == ["She ran Yahoo! Japan.", "It grew."]


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from('aB. \n\r!?"。-#1\u2028🧪'), max_size=60))
def test_sentences_hold_every_visible_character_once(text):
    assert "".join("".join(texts_of(text)).split()) == "".join(text.split())
