import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from benchmarks.synthetic import write_shards
from kgbuild import Amount, Spell
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.graph.spells import join_spells
from tests.graphs import employed, general_rules, graph_of

CEO, CFO = Spell("CEO"), Spell("CFO")


@pytest.mark.parametrize(
    ("said", "joined"),
    [
        ([Spell("chair", "2019"), Spell("Chair", "2019-03")], [Spell("Chair", "2019-03")]),
        ([Spell("CEO", "2011"), Spell(end="2011-06")], [Spell("CEO", "2011", "2011-06")]),
        ([Spell("CEO", "2011"), Spell("CEO", ended=True)], [Spell("CEO", "2011", ended=True)]),
        (
            [
                Spell(start="1976"),
                Spell(end="1985"),
                Spell(start="1997"),
                Spell(end="2011"),
                Spell(),
            ],
            [Spell(start="1976", end="1985"), Spell(start="1997", end="2011")],
        ),
        (
            [Spell("CFO", "2011", "2015"), Spell("CEO", "2016"), Spell(end="2020")],
            [Spell("CFO", "2011", "2015"), Spell("CEO", "2016", "2020")],
        ),
        (
            [Spell("CEO", "1976"), Spell("CEO", "1997"), CEO],
            [Spell("CEO", "1976"), Spell("CEO", "1997")],
        ),
        (
            [Spell(date="2018", amount=Amount(5, "USD")), Spell(date="2018-06", amount=Amount(5))],
            [Spell(date="2018-06", amount=Amount(5, "USD"))],
        ),
    ],
)
def test_spells_that_agree_become_one(said, joined):
    assert list(join_spells(said)) == joined


@pytest.mark.parametrize(
    "said",
    [
        [Spell(start="2019"), CEO, CFO],
        [Spell("CEO", end="2011"), Spell("CEO", "2019")],
        [Spell("CEO", "2019-03"), Spell("CEO", "2019-04")],
        [Spell("CEO", "1976"), Spell("CEO", "1997"), Spell("CEO", ended=True)],
        [Spell(amount=Amount(5, "EUR")), Spell(amount=Amount(5, "USD")), Spell(amount=Amount(6))],
    ],
)
def test_spells_that_conflict_or_could_be_either_of_two_stay_apart(said):
    assert list(join_spells(said)) == said


DATES = st.sampled_from(
    [None, None, None, "2011", "2019", "2019-03", "2019-03-04", "2019-07", "2022"]
)
SUMS = st.sampled_from(
    [None, None, None, Amount(5), Amount(5.0, "USD"), Amount(5, "USD"), Amount(6)]
)
ROLES = st.sampled_from([None, "CEO", "ceo", "CFO"])
SPELLS = st.builds(Spell, ROLES, DATES, DATES, st.booleans(), DATES, SUMS)


def says_all_of(whole, part):
    dates = ((getattr(whole, n) or "", getattr(part, n) or "") for n in ("start", "end", "date"))
    return (
        all(exact.startswith(vague) for exact, vague in dates)
        and (not part.role or part.role.upper() == (whole.role or "").upper())
        and whole.ended >= part.ended
        and (not part.amount or whole.amount in (part.amount, Amount(part.amount.value, "USD")))
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(SPELLS, max_size=7), st.randoms(use_true_random=False))
def test_joining_loses_nothing_and_depends_on_neither_order_nor_repeats(said, chance):
    joined = join_spells(said)
    assert join_spells(chance.sample(said * 2, len(said) * 2)) == joined == join_spells(joined)
    assert all(any(says_all_of(j, s) for j in joined) for s in set(said) - {Spell()})


@settings(derandomize=True, max_examples=3, deadline=None, phases=[Phase.generate])
@given(st.lists(SPELLS, min_size=30, max_size=30), st.randoms(use_true_random=False))
def test_the_order_of_documents_does_not_show_in_a_facts_spells(said, chance):
    def qualifiers(numbers):
        pairs = zip(numbers, enumerate(said), strict=True)
        documents = [employed(str(n), f"Ute Berg{i % 6}", spell) for n, (i, spell) in pairs]
        with graph_of(sorted(documents)) as graph:
            return [repr(fact.qualifiers) for fact in graph.facts(max_evidence=1)]

    assert qualifiers(range(30)) == qualifiers(chance.sample(range(30), 30))


def test_a_document_gives_its_best_evidence_and_each_piece_with_other_qualifiers():
    document, [plain] = employed("a", "Ute Brandis")
    said = {0.95: (), 0.9: (CFO,), 0.85: (), 0.8: (CFO,), 0.7: (Spell("CFO", "2019"),), 0.4: (CEO,)}
    findings = [plain._replace(confidence=c, qualifiers=spells) for c, spells in said.items()]
    with graph_of([(document, findings)]) as graph:
        [whole], [trimmed] = graph.facts(), graph.facts(max_evidence=1)
    assert [(e.confidence, e.qualifiers) for e in whole.evidence] == [
        (confidence, said[confidence]) for confidence in (0.95, 0.9, 0.7)
    ]
    assert (trimmed.support, trimmed.qualifiers) == (1, (Spell("CFO", "2019"),))


def test_shards_without_qualifiers_merge_alone_and_beside_newer_ones(tmp_path):
    texts, [shard], sources = write_shards(tmp_path, 20)
    old, new = pq.read_table(shard).to_pylist()
    for fact in new["facts"]:
        fact["qualifiers"] = '[{"role": "CEO"}]'
    schema = pq.read_schema(shard)
    earlier = pa.list_(pa.struct(list(schema.field("facts").type.value_type)[:-1]))
    older = schema.set(schema.get_field_index("facts"), pa.field("facts", earlier))
    paths = [str(tmp_path / name) for name in ("a.parquet", "b.parquet")]
    pq.write_table(pa.Table.from_pylist([old], older), paths[0])
    pq.write_table(pa.Table.from_pylist([new], schema), paths[1])
    for scores, expected in ((paths[:1], [()] * 10), (paths, [()] * 10 + [(CEO,)] * 10)):
        with merge(texts, scores, sources, MergeSettings(general_rules(), 0.5)) as graph:
            assert [fact.qualifiers for fact in graph.facts()] == expected
