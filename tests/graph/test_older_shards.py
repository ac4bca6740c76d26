import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeSettings, merge


def test_shards_without_former_keys_merge_as_before(tmp_path):
    texts, scores, sources = write_shards(tmp_path, 20)

    def facts():
        with merge(texts, scores, sources, MergeSettings(general_rules(), 0.5)) as graph:
            return list(graph.facts())

    before = facts()
    rows = pq.read_table(scores[0]).to_pylist()
    schema = pq.read_schema(scores[0])
    fields = [f for f in schema.field("entities").type.value_type if f.name != "former_keys"]
    older = pa.field("entities", pa.list_(pa.struct(fields)))
    schema = schema.set(schema.get_field_index("entities"), older)
    pq.write_table(pa.Table.from_pylist(rows, schema), scores[0])
    assert facts() == before != []
