import pytest

from kgbuild.english.edges import is_page_number
from kgbuild.english.legal_forms import without_party
from kgbuild.english.line_ends import within_lines
from kgbuild.english.pieces import is_piece
from kgbuild.records.analysis import Mention


def marked(text):
    return text.replace("[", "").replace("]", ""), Mention(text.index("["), text.index("]") - 1, "")


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("the purchase by the [Company of Orvane Foods, Inc.] closed", "Orvane Foods, Inc."),
        ("the use by the [Registrant of Pell & Stroud LLP] ended", "Pell & Stroud LLP"),
        ("she joined the [Company of Master Mariners]", "Company of Master Mariners"),
        ("the [Trading Company of Oslo Ltd.] closed", "Trading Company of Oslo Ltd."),
    ],
)
def test_a_filer_is_no_part_of_the_company_that_follows_it(written, name):
    text, mention = marked(written)
    assert text[slice(*without_party(text, mention)[:2])] == name


def test_a_signature_and_the_printed_name_under_it_are_two_mentions():
    text, mention = marked("/s/ [Pell & Stroud, LLP\nPELL & STROUD, LLP]\nBoston, Massachusetts")
    names = [text[start:end] for start, end, _ in within_lines(text, mention)]
    assert names == ["Pell & Stroud, LLP", "PELL & STROUD, LLP"]


@pytest.mark.parametrize(
    ("written", "is_one"),
    [
        ("Oslo\n[F] - 12\nORVANE", True),
        ("[F]-\nORVANE", True),
        ("[X] - a firm", False),
        ("at [X] -", False),
    ],
)
def test_the_letter_of_a_page_number_is_no_name(written, is_one):
    text, mention = marked(written)
    assert is_page_number(text, *mention[:2]) == is_one


@pytest.mark.parametrize(
    ("written", "piece"),
    [
        ("a book by Robert of [Chester]", True),
        ("the [Lincoln] family moved", True),
        ("the Bishop of [Chester]", False),
        ("a book by Ann Martin of [Chester]", False),
    ],
)
def test_a_town_in_a_persons_name_is_a_piece_of_it(written, piece):
    text, mention = marked(written)
    assert is_piece(text, *mention[:2]) == piece
