import duckdb
import pytest

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.targets.neo4j.staging import staged
from kgbuild.targets.settings import WriteSettings
from tests.graphs import graph_of

FACTS, EVIDENCE, LIMIT_MB = 100_000, 500_000, 250


@pytest.mark.parametrize(
    ("cores", "gigabytes", "given", "expected"),
    [
        (2, 24, None, (1000, 2)),
        (64, 200, None, (16_000, 64)),
        (64, 8.3, None, (4150, 16)),
        (64, 200, 500, (500, 2)),
    ],
)
def test_memory_and_cores_follow_the_machine(cores, gigabytes, given, expected, monkeypatch):
    connect, machine = duckdb.connect, {"threads": cores, "memory_limit": f"{gigabytes}GB"}
    monkeypatch.setattr("kgbuild.graph.merge.usable_cores", lambda: cores)
    monkeypatch.setattr(duckdb, "connect", lambda config: connect(config=config | machine))
    with graph_of([], memory_mb=given) as graph:
        [(limit,)] = graph.db.execute(
            "SELECT parse_formatted_bytes(current_setting('memory_limit'))"
        )
        assert (limit / 1e6, graph.db.cores) == pytest.approx(expected, rel=0.03)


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
        with pytest.raises(duckdb.OutOfMemoryException, match="max_temp_directory_size"):
            graph.db.execute("SET max_temp_directory_size = '1MB'")
            next(graph.facts())
