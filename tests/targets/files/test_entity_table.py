import json

import pandas as pd
import pyarrow.parquet as pq
import pytest

from kgbuild.errors import UsageError
from kgbuild.io.outputs import check_outputs
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.targets.tables.entities import EntityTable
from tests.neo4j_graphs import corpus_of, stating, works

HSG = f"{DEFAULT_BASE}thing/hsg"
ROW = {
    "iri": f"{DEFAULT_BASE}thing/halcyon_steel_group",
    "label": "Halcyon Steel Group",
    "type": "Organization",
    "facts": 1,
    "documents": 2,
    "aliases": ["HSG"],
    "same_as": [HSG],
    "reasons": [{"iri": HSG, "reason": "joined: an acronym, and both have a fact with =Ka Ek"}],
}


def test_each_format_gives_a_joins_reason_and_is_known_as_ours(tmp_path):
    documents = [stating(name, works("=Ka Ek", name)) for name in ("HSG", ROW["label"])]
    paths = {name: tmp_path / f"entities.{name}" for name in ("csv", "tsv", "jsonl", "parquet")}
    with corpus_of(*documents) as graph:
        for path in paths.values():
            EntityTable(str(path)).write(graph)
    rows = list(map(json.loads, paths["jsonl"].read_bytes().splitlines()))
    assert rows[1] == ROW and pq.read_table(paths["parquet"]).to_pylist() == rows
    for name, delimiter in (("csv", ","), ("tsv", "\t")):
        person, company = pd.read_csv(paths[name], sep=delimiter).to_dict("records")
        assert company["iri"] == ROW["iri"]
        assert (person["label"], json.loads(company["reasons"])) == ("'=Ka Ek", ROW["reasons"])
    for path in paths.values():
        check_outputs([(str(path), "entity table")], [], {})
        with pytest.raises(UsageError, match="earlier entity table"):
            check_outputs([(str(path), "graph")], [], {})
    with pytest.raises(UsageError, match=r"\.csv, \.tsv"):
        EntityTable("entities.xlsx")
