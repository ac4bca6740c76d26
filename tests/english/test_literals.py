import pytest

from kgbuild.english.literals import FULL_DATE, add_values, parse_date, parse_number
from kgbuild.records.analysis import Mention
from kgbuild.records.facts import XSD


@pytest.mark.parametrize(
    ("text", "value", "datatype"),
    [
        ("4 March 1971", "1971-03-04", "date"),
        ("MARCH 4TH, 1971", "1971-03-04", "date"),
        ("Thursday, 4th of Mar. 1971", "1971-03-04", "date"),
        ("1971-03-04", "1971-03-04", "date"),
        ("24/03/1971", "1971-03-24", "date"),
        ("03/24/1971", "1971-03-24", "date"),
        ("March 1971", "1971-03", "gYearMonth"),
        ("late 1971", "1971", "gYear"),
        ("814", "0814", "gYear"),
        ("AD 14", "0014", "gYear"),
        ("384 BC", "-0383", "gYear"),
    ],
)
def test_dates_keep_the_precision_written(text, value, datatype):
    assert parse_date(text) == (value, XSD + datatype)


@pytest.mark.parametrize(
    "text", ["01/02/2024", "4 March", "30 February 1971", "1970s", "Monday", "12"]
)
def test_unclear_dates_are_not_guessed(text):
    assert parse_date(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,200", ("1200", XSD + "integer")),
        ("4.50%", ("4.50", XSD + "decimal")),
        ("$2.5 billion", ("2500000000", XSD + "integer")),
        ("£28m", ("28000000", XSD + "integer")),
        ("200 m", ("200", XSD + "integer")),
        ("seven", ("7", XSD + "integer")),
        ("1,5", None),
        ("two hundred", None),
    ],
)
def test_numbers(text, expected):
    assert parse_number(text) == expected


def test_a_full_date_replaces_its_pieces_but_not_a_name():
    text = "On 1971-03-04 the 4 March 1971 Club met."
    club = Mention(18, 35, "Organization")
    found = add_values(text, [Mention(3, 7, "Date"), club], {"Date": "date"}, FULL_DATE, "Date")
    assert found == [Mention(3, 13, "Date"), club]
