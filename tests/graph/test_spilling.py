from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeOptions, merge


def test_the_least_memory_allowed_merges_and_streams_a_graph_that_outgrows_it(tmp_path):
    shards = write_shards(tmp_path, facts=100_000, evidence_per_fact=5)
    with merge(*shards, MergeOptions(general_rules(), 0.5, memory_mb=250), tmp_path) as graph:
        assert (graph.count("facts"), graph.count("evidence")) == (100_000, 500_000)
        first = next(graph.facts())
    assert (first.support, first.subject.aliases) == (5, ("Oskarsen",))
