import pytest

from kgbuild.english.sums import SUM, parse_sum
from kgbuild.english.times import TIME, time_at

THURSDAY = "2019-03-07"


def times(text, today=THURSDAY):
    return [time_at(text, found.span(), today) for found in TIME.finditer(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She left last Tuesday.", ["2019-03-05"]),
        ("She left on Thursday, and he last Thursday.", ["2019-03-07", "2019-02-28"]),
        ("She will start on Monday.", ["2019-03-11"]),
        ("She left on March 4.", ["2019-03-04"]),
        ("She left on 30 December.", ["2018-12-30"]),
        ("She will leave on June 30.", ["2019-06-30"]),
        ("She joined in November, last March or yesterday.", ["2018-11", "2018-03", "2019-03-06"]),
        ("It was sold last month, or last year.", ["2019-02", "2018"]),
        ("Controller, 1998–02 and 2011–19", ["1998", "2002", "2011", "2019"]),
        ("From May 2004 to Sept. 3, 2008.", ["2004-05", "2008-09-03"]),
        ("From August to November 2007.", ["2007-08", "2007-11"]),
        ("From March 4 through May 9, 2007.", ["2007-03-04", "2007-05-09"]),
        ("They may march 2,019 miles for $2000.", []),
    ],
)
def test_a_date_takes_what_it_lacks_from_the_documents(text, expected):
    assert times(text) == expected


def test_with_no_date_of_its_own_a_document_fixes_only_dates_with_a_year():
    assert times("on Tuesday, March 4 or in 2011", None) == [None, None, "2011"]
    assert times("last year, or on Tuesday", "2019") == ["2018", None]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("$41.5 million", (41_500_000, "USD")),
        ("US$1,250,000", (1_250_000, "USD")),
        ("A$3bn", (3_000_000_000, "AUD")),
        ("£181m", (181_000_000, "GBP")),
        ("EUR 2.5 billion", (2_500_000_000, "EUR")),
        ("900 million euros", (900_000_000, "EUR")),
        ("40 million francs", (40_000_000, None)),
        ("$12.50", (12.5, "USD")),
    ],
)
def test_a_sum_is_found_whole_and_read_with_its_currency(words, expected):
    assert [found[0] for found in SUM.finditer(f"It paid {words}, in 2019.")] == [words]
    assert parse_sum(words) == expected
