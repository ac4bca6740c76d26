"""The flat tables, as pandas and a spreadsheet read them."""

import csv
import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest

from kgbuild.io.outputs import check_outputs
from kgbuild.records.documents import Document
from kgbuild.targets.locations import parse_target
from kgbuild.targets.settings import WriteSettings
from kgbuild.targets.tables.cells import write_cells
from tests.graphs import CAREER, CFO, graph_of
from tests.neo4j_graphs import born, works

SENTENCE = 'São "NA",\tjoined;\r\nin\0 東京.'
AWKWARD = Document("x", SENTENCE, {"cik": "007"}, (0,), "=1+1", "2020-05", "https://x.test/?a,b")


@pytest.fixture(scope="module")
def graph():
    with graph_of([*CAREER, (AWKWARD, [works("São Reis", "NA"), born("São Reis", "1971")])]) as g:
        yield g


@pytest.mark.parametrize("name", ["facts.csv", "facts.tsv"])
def test_the_manuals_pandas_call_gives_a_row_a_spell_with_the_sentence_that_states_it(graph, name):
    parse_target(name).write(graph, WriteSettings(max_evidence=1))
    check_outputs([(name, "graph")], [], {})
    manual = (Path(__file__).parents[3] / "docs/graph.md").read_text(encoding="utf-8")
    [code], names = re.findall(r"```python\n(.*?)```", manual, re.S), {}
    exec(code.replace('"facts.csv"', '"facts.tsv", sep="\\t"') if "tsv" in name else code, names)
    facts = names["facts"].fillna({"role": "", "start": "", "end": ""})
    assert len(facts) == sum(len(fact.qualifiers) or 1 for fact in graph.facts())
    ute = facts[facts.subject_label == "Ute Brandis"]
    assert ute[["role", "start", "end", "ended", "document"]].values.tolist() == [
        ["Controller", "2011", "2019", True, "b"],
        [CFO, "2019-03-04", "", False, "c"],
    ]
    assert facts[facts.currency == "USD"].amount.tolist() == [41_500_000]
    post, birth = facts[facts.document == "x"].to_dict("records")
    assert (post["object_label"], post["title"], birth["value"]) == ("NA", "'=1+1", "1971")
    assert post["sentence"] == SENTENCE.replace("\0", "\ufffd")
    assert (post["field_cik"], post["url"], post["last_seen"]) == ("007", AWKWARD.url, "2020-05")
    assert list(pd.read_csv(name, sep=None, engine="python").shape) == list(facts.shape)


def test_a_spreadsheet_gets_no_formula_and_no_cell_that_is_too_long_for_it():
    formulas = ["=1+1", " =A1", "+1", "-1+1", "@SUM(1)", "\t1", "'quoted"]
    iris = [f"https://example.org/kg/person/smith.{n}" for n in range(5000)]
    write_cells(["São"], [[*formulas, "-5.5", "🙂" * 40_000, iris]], stream := io.BytesIO(), ",")
    assert stream.getvalue().startswith("\ufeffSão".encode())
    _, cells = csv.reader(io.StringIO(stream.getvalue().decode()))
    assert cells[:-2] == [*(f"'{formula}" for formula in formulas), "-5.5"]
    assert all(10_000 < len(cell.encode("utf-16")) // 2 <= 32_767 for cell in cells[-2:])
    *kept, rest = json.loads(cells[-1])
    assert kept == iris[: len(kept)] and rest == f"and {5000 - len(kept)} more"
