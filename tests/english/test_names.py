from urllib.parse import unquote

import pyoxigraph
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.english.names import normalise
from kgbuild.ontology.iris import slug


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Orvane Labs Inc.", "ORVANE  LABS"),
        ("Orvane Labs, Ltd", "the Orvane\nLabs"),
        ("A.B.C. S.A.", "ABC"),
        ("Rolls-\r\nRoyce", "Rolls-Royce"),
        ("Cafe\u0301 O’Hare", "Café O'Hare"),
    ],
)
def test_spellings_of_one_name_are_equal(one, other):
    assert normalise(one) == normalise(other)


def test_different_names_get_different_slugs():
    names = [
        "C",
        "C#",
        "C++",
        "R&D <West>",
        "a b",
        "a_b",
        "a-b",
        "1.5",
        "15",
        "x" * 9000,
        "x" * 9001,
    ]
    assert len({slug(normalise(name)) for name in names}) == len(names)


@settings(derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=15))
def test_a_slug_is_a_valid_iri_segment_from_which_the_name_can_be_read_back(name):
    assert pyoxigraph.NamedNode(f"https://example.org/{slug(name)}").value.count("/") == 3
    assert unquote(slug(name).replace("_", " ")) == name
