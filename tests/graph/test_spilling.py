import duckdb
import pytest

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.targets.neo4j.staging import staged
from kgbuild.targets.settings import WriteSettings

FACTS, EVIDENCE, LIMIT_MB = 100_000, 500_000, 250


def test_a_graph_that_outgrows_the_least_memory_allowed_spills_and_stays_whole(tmp_path):
    shards = write_shards(tmp_path, FACTS, EVIDENCE // FACTS, spells=True)
    settings = MergeSettings(general_rules(), 0.5, memory_mb=LIMIT_MB)
    with merge(*shards, settings, tmp_path) as graph:
        assert graph.totals().facts == FACTS
        first = next(graph.facts())
        assert (len(first.evidence), first.subject.aliases) == (5, ("Oskarsen",))
        with staged(graph, {}, WriteSettings()) as db:
            assert db.execute("SELECT sum(support), count(qualifiers) FROM facts") == [
                (EVIDENCE, FACTS // 5)
            ]
        # The proof that the limit was in force, and that the graph outgrew it.
        graph.db.execute("SET max_temp_directory_size = '1MB'")
        with pytest.raises(duckdb.OutOfMemoryException):
            next(graph.facts())
