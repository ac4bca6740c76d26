"""Small corpora whose facts depend on how their files are read."""

import json
from pathlib import Path

import pytest

import kgbuild
from tests.corpora import read_facts

CASES = sorted((Path(__file__).parent / "cases").iterdir())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_run_gives_the_facts_that_the_file_states(case):
    expected = json.loads((case / "expect.json").read_bytes())
    kgbuild.run(case / "corpus", "out.jsonl", ray="off")
    found = [
        [
            fact["subject"]["label"],
            fact["predicate"]["iri"].rpartition("/")[2],
            fact["object"]["label"],
        ]
        for fact in read_facts()
    ]
    assert [triple for triple in expected["present"] if triple not in found] == []
    assert [triple for triple in expected.get("absent", []) if triple in found] == []
