import random
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from kgbuild import Spell
from kgbuild.errors import KgbuildError
from kgbuild.io.neo4j import Connection
from kgbuild.records.documents import Document
from kgbuild.records.period import Period
from kgbuild.targets.neo4j.load import load
from kgbuild.targets.settings import WriteSettings
from tests.graphs import CAREER, Said, dated, graph_of
from tests.neo4j_graphs import (
    NAMES,
    RELATIONS,
    awkward_graph,
    based,
    born,
    corpus_of,
    facts_in,
    facts_of,
    fresh,
    put,
    rules_for,
    stating,
    works,
)

MARIT = "Marit Oskarsen"
A = stating("a.txt", works(MARIT, "Orvane Labs Inc.", 0.7), born(MARIT, "1971-03-02"))
B = stating("b.txt", works(MARIT, "Orvane Labs"), based("Orvane Labs", "Lyon"))
CEO = Spell("CEO", "2011")
C = stating("c.txt", works("Ivo Brandt", "Halcyon Group", 0.9, CEO), born("Ivo Brandt", "1985"))
EDITED_A = stating("a.txt", works(MARIT, "Fjord Bank"))
D = stating("d.txt", based("ORVANE LABS", "Lyon", 0.95))


def column(neo4j, cypher):
    return sorted(value for row in neo4j.query(cypher) for value in row.values())


def documents_in(neo4j):
    return column(neo4j, "MATCH (d:Document) RETURN d.document")


def test_neo4j_holds_what_the_files_hold(neo4j):
    paged = Document("r.pdf", f"{MARIT}, Orvane Labs", {"url": "https://x.test/?a=1"}, (0, 9))
    documents = [((name, text), said) for name, text, said in (A, B, C, D)]
    documents += [(paged, [works(MARIT, "Orvane Labs")]), (("none.txt", "Fog."), [])]
    with graph_of(documents) as graph:
        load(graph, neo4j.uri, WriteSettings(max_evidence=1))
        assert facts_in(neo4j) == facts_of(graph)
    assert column(neo4j, "MATCH (:Entity)-[r]->(:Entity) RETURN DISTINCT type(r)") == [
        "EMPLOYER",
        "HEADQUARTERS_LOCATION",
    ]
    assert column(neo4j, "MATCH (e:Entity:Person) RETURN e.name") == ["Ivo Brandt", MARIT]
    assert column(neo4j, "MATCH (l:Literal {date: date('1971-03-02')}) RETURN l.year") == [1971]
    assert column(neo4j, "MATCH (d:Document {file: 'r.pdf'}) RETURN d.field_url") == [
        "https://x.test/?a=1"
    ]
    assert "none.txt" in documents_in(neo4j)
    assert column(neo4j, "MATCH (k:Kgbuild) RETURN k.format") == [2]


def test_two_loads_equal_one_and_a_repeat_changes_nothing(neo4j):
    expected = fresh(neo4j, A, B)
    put(neo4j, A)
    put(neo4j, B)
    assert neo4j.snapshot() == expected
    ids = column(neo4j, "MATCH ()-[r]->() RETURN elementId(r)")
    put(neo4j, A, B)
    assert neo4j.snapshot() == expected
    assert column(neo4j, "MATCH ()-[r]->() RETURN elementId(r)") == ids


def test_prune_equals_a_fresh_load_and_keeps_the_users_additions(neo4j):
    def annotate():
        neo4j.query(
            """MATCH (p:Entity {name: $name})-[f:EMPLOYER]->(o {name: 'Orvane Labs'})
            SET p.score = 7, p:Watched, f.checked = true
            CREATE (:TestNote {text: 'mine'})-[:ABOUT]->(p), (p)-[:EMPLOYER {mine: 1}]->(o),
                (:Document {title: 'mine'})-[:MENTIONS]->(p), (:Entity {iri: 'urn:me', name: 'Me'})
            """,
            name=MARIT,
        )

    put(neo4j, EDITED_A, B, D)
    annotate()
    expected = neo4j.snapshot()
    neo4j.clear()
    put(neo4j, stating("a.txt", born(MARIT, "1971")), B, C)
    annotate()
    put(neo4j, EDITED_A, B, D, prune=True)
    assert neo4j.snapshot() == expected
    assert column(neo4j, "MATCH (:TestNote)-[:ABOUT]->(p:Watched) RETURN p.score") == [7]


@pytest.mark.parametrize(
    "addition",
    [
        "MATCH (n:Entity {name: 'Ivo Brandt'}) SET n.mine = 1",
        "MATCH (n:Entity {name: 'Ivo Brandt'}) SET n:Mine",
        "MATCH (n:Entity {name: 'Ivo Brandt'}) CREATE (n)<-[:ABOUT {mine: 1}]-(:TestNote)",
        "MATCH (n:Document {document: 'c.txt'}) SET n.mine = 1",
        "MATCH (n:Literal {year: 1985}) SET n.mine = 1",
        "MATCH (n:Spell) SET n.mine = 1",
        "MATCH (:Entity {name: 'Ivo Brandt'})-[r]-() SET r.mine = 1",
    ],
)
def test_additions_outlive_their_evidence_and_meet_it_again(neo4j, addition):
    mine = """MATCH (n) WHERE n.mine = 1 OR n:Mine RETURN elementId(n) AS id
        UNION MATCH ()-[r {mine: 1}]->() RETURN elementId(r) AS id"""
    put(neo4j, B, C)
    neo4j.query(addition)
    before, added = neo4j.snapshot(), column(neo4j, mine)
    put(neo4j, B, prune=True)
    assert added and column(neo4j, mine) == added
    live = "MATCH (s)-[r]->() WHERE r.support > 0 OR r:STATED_IN AND r.fact_id > 0"
    assert column(neo4j, f"{live} RETURN DISTINCT s.name") == [MARIT, "Orvane Labs"]
    named = "MATCH (e:Entity) WHERE e.kg_withdrawn IS NULL RETURN e.name"
    assert column(neo4j, named) == ["Lyon", MARIT, "Orvane Labs"]
    put(neo4j, B, C)
    assert neo4j.snapshot() == before


def test_a_users_own_entity_gains_facts_and_nothing_else(neo4j):
    own = {"iri": "https://example.org/kg/place/lyon", "name": "Lyon (69)"}
    neo4j.query("CREATE (:Entity $own)", own=own)
    put(neo4j, B, C)
    assert column(neo4j, "MATCH ()-[:HEADQUARTERS_LOCATION]->(o) RETURN o.name") == ["Lyon (69)"]
    put(neo4j, C, prune=True)
    found = neo4j.query("MATCH (e {iri: $iri}) RETURN e, labels(e) AS labels", iri=own["iri"])
    assert found == [{"e": own, "labels": ["Entity"]}]


def test_an_entity_deleted_by_hand_returns_with_its_facts(neo4j):
    put(neo4j, A, B, C)
    expected = neo4j.snapshot()
    neo4j.query("MATCH (e:Entity {name: 'Orvane Labs Inc.'}) DETACH DELETE e")
    assert neo4j.snapshot() != expected
    put(neo4j, A, B, C)
    assert neo4j.snapshot() == expected


def test_corpora_with_one_short_name_do_not_replace_each_other(neo4j):
    monday, tuesday = stating("wire.txt", *B[2]), stating("wire.txt", *C[2])
    put(neo4j, monday, source="wire.txt", identity="/monday/wire.txt")
    put(neo4j, tuesday, source="wire.txt", identity="/tuesday/wire.txt", prune=True)
    assert documents_in(neo4j) == ["wire.txt", "wire.txt"]
    assert len(facts_in(neo4j)) == 4


def test_fifty_copies_over_two_loads_count_once(neo4j):
    copies = [stating(f"{n}/notes.txt", works(MARIT, "Orvane Labs")) for n in range(50)]
    put(neo4j, *copies[:20])
    put(neo4j, *copies[20:])
    assert column(neo4j, "MATCH ()-[f:EMPLOYER]->() RETURN f.support") == [1]
    assert column(neo4j, "MATCH ()-[e:STATED_IN]->(d) RETURN count(DISTINCT d)") == [50]


def test_type_and_name_follow_the_votes_of_all_loads(neo4j):
    def country(name, company, kind):
        return stating(name, Said(company, kind, "P17", "Norway", "Place"))

    orvane = "MATCH (e:Entity)-[:COUNTRY]->() RETURN e.name AS name, e.aliases AS aliases, "
    orvane += "e:Thing AS thing, e:Organization AS company"
    put(neo4j, country("0", "ORVANE LABS", "Thing"))
    assert neo4j.query(orvane) == [
        {"name": "ORVANE LABS", "aliases": [], "thing": True, "company": False}
    ]
    for n, name in enumerate(["ORVANE LABS", "Orvane Labs", "ORVANE LABS"], 1):
        put(neo4j, country(str(n), name, "Organization"))
    assert neo4j.query(orvane) == [
        {"name": "Orvane Labs", "aliases": ["ORVANE LABS"], "thing": False, "company": True}
    ]


def test_any_history_of_loads_equals_one_fresh_load(neo4j, monkeypatch):
    monkeypatch.setattr(Connection, "BATCH", 20)
    chance = random.Random(4)
    companies = ["Orvane Labs", "Orvane Labs Inc.", "ORVANE LABS", "Fjord Bank", "FJORD BANK"]
    spells = [Spell("CEO"), Spell("ceo", "2011"), Spell(end="2019"), Spell("CFO", "2020"), Spell()]

    def document(name):
        person, company = chance.choice([MARIT, "Ivo Brandt"]), chance.choice(companies)
        findings = [
            works(person, company, chance.uniform(0.4, 1), *chance.sample(spells, 2)),
            based(company, chance.choice(["Lyon", "Oslo"]), chance.uniform(0.4, 1)),
            born(person, chance.choice(["1971", "1971-03-02"])),
        ]
        return stating(name, *chance.sample(findings, chance.randint(0, 3)), note=" Fog.")

    held, history = {}, []
    for step in range(6):
        new = {name: document(name) for name in chance.sample("abcdefgh", 3)}
        held |= new
        if prune := step % 3 == 2:
            held = new = dict(chance.sample(sorted(held.items()), len(held) - 2))
        put(neo4j, *new.values(), prune=prune)
        if step == 4:  # only a load that names all the documents sees their conflicts
            put(neo4j, *held.values())
        history.append((list(held.values()), neo4j.snapshot()))
    for documents, snapshot in history[2::3] + history[4:5]:
        assert snapshot == fresh(neo4j, *documents)


def test_first_and_last_seen_follow_the_evidence_of_all_loads(neo4j):
    span = "toString(f.first_seen) + '/' + toString(f.last_seen)"

    def seen_after(*dates, prune=False):
        with graph_of([dated(date, works(MARIT, "Orvane Labs")) for date in dates]) as graph:
            load(graph, neo4j.uri, WriteSettings(prune=prune))
        return column(neo4j, "MATCH ()-[f:EMPLOYER]->() RETURN " + span)

    assert seen_after("2020-05-06") == ["2020-05-06/2020-05-06"]
    assert seen_after("2019") == ["2019-01-01/2020-05-06"]
    assert seen_after(None) == ["2019-01-01/2020-05-06"]
    assert seen_after(None, prune=True) == [None]


def test_a_missing_document_stays_without_prune(neo4j):
    put(neo4j, A, C)
    put(neo4j, A)
    assert documents_in(neo4j) == ["a.txt", "c.txt"]


def test_prune_spares_what_this_run_could_not_read(neo4j):
    spared = ["box.zip/x.txt", "locked/deep/y.txt", "rows.csv#2", "torn.pdf"]
    others = ["box.zip.txt", "locked2/y.txt", "other.zip/gone.txt"]
    put(neo4j, A, *(stating(name, *C[2]) for name in spared + others))
    unread = ["box.zip", "locked", "rows.csv", "torn.pdf", "other.zip/bad.txt"]
    put(neo4j, A, prune=True, unread=unread)
    assert documents_in(neo4j) == ["a.txt", *spared]


@pytest.mark.parametrize(
    ("unread", "spared"),
    [("rows.jsonl", True), ("rows.jsonl#2", True), ("c.txt", True), ("x", False)],
)
def test_prune_spares_a_record_that_may_be_in_a_skipped_file_or_line(neo4j, unread, spared):
    with corpus_of(A, C) as graph:
        graph.db.execute("UPDATE documents SET file = 'rows.jsonl'")
        load(graph, neo4j.uri, WriteSettings())
    put(neo4j, A, prune=True, unread=[unread])
    assert ("c.txt" in documents_in(neo4j)) == spared


def test_prune_spares_what_a_period_leaves_out_also_when_the_corpus_has_moved(neo4j):
    def load_in(period, documents, place="/gone/corpus"):
        with graph_of(documents, identity=place, period=period) as graph:
            locations = dict.fromkeys(graph.sources, place)
            load(graph, neo4j.uri, WriteSettings(prune=True, locations=locations))
        return documents_in(neo4j)

    kept = [dated(date, *C[2]) for date in ("2001", "2002", "2003", None, "2020-01")]
    redated = [dated(date, *B[2], name="redated") for date in ("2020-02", "1999")]
    load_in(Period(), [*kept, redated[0], dated("2004", *A[2]), dated("2020-03", *A[2])])
    names = ["2001", "2002", "2003", "2004", "2020-01", "None", "redated"]
    assert load_in(Period("2020"), [*kept, redated[1]], "/moved/corpus") == names
    assert load_in(Period("2021"), [*kept, redated[1]], "/moved/corpus") == names
    names.remove("2004")
    assert load_in(Period(), [*kept, redated[1]], "/moved/corpus") == names


def test_prune_refuses_a_corpus_that_lists_nothing(neo4j):
    put(neo4j, A)
    before = neo4j.snapshot()
    with pytest.raises(KgbuildError, match="corpus lists no document"):
        put(neo4j, prune=True)
    with corpus_of(B) as graph, pytest.raises(KgbuildError, match="unmounted lists no document"):
        load(replace(graph, sources={"0" * 32: "unmounted"}), neo4j.uri, WriteSettings(prune=True))
    put(neo4j)
    assert neo4j.snapshot() == before


def test_a_kept_field_goes_when_its_record_loses_it(neo4j):
    for fields in ({"url": "a", "day": "1"}, {"url": "b"}):
        with graph_of([(Document("r", B[1], fields), B[2])]) as graph:
            load(graph, neo4j.uri, WriteSettings())
    found = neo4j.query("MATCH (d:Document) RETURN d.field_url AS url, d.field_day AS day")
    assert found == [{"url": "b", "day": None}]


def test_facts_from_an_input_graph_are_marked_and_go_with_their_subject(neo4j):
    lyon, country = "https://example.org/kg/place/lyon", "http://www.wikidata.org/prop/direct/P17"
    expected = fresh(neo4j, A)
    put(neo4j, A, B)
    with corpus_of(A, B) as graph:
        graph.db.execute("UPDATE facts SET known = true WHERE object = ?", [lyon])
        graph.db.execute(
            """INSERT INTO nodes (iri, label, type, aliases)
            VALUES ('urn:france', 'France', 'Place', ['FR'])"""
        )
        graph.db.execute(
            """INSERT INTO facts (subject, predicate, object, datatype, confidence, support, known)
            VALUES (?, ?, 'urn:france', '', 1, 0, true)""",
            [lyon, country],
        )
        load(graph, neo4j.uri, WriteSettings())
        assert facts_in(neo4j) == facts_of(graph)
    copied = "MATCH ()-[{origin: 'input graph', support: 0}]->(o:Place) RETURN o.name"
    put(neo4j, A, D, prune=True)
    assert column(neo4j, copied) == ["France"]
    put(neo4j, A, prune=True)
    assert neo4j.snapshot() == expected


class Cut(BaseException):
    pass


@pytest.mark.parametrize(("rerun", "step"), [(True, 1), (False, 4)], ids=["the same", "another"])
def test_a_load_cut_off_at_any_point_is_put_right_by_the_next(neo4j, monkeypatch, rerun, step):
    # Each of these edits, adds and removes a document of the other, so loads can take turns.
    corpora = [(A, C), (stating("a.txt", born(MARIT, "1971")), B)]
    expected = [fresh(neo4j, *documents) for documents in corpora]
    write, left = Connection.write, [-1]

    def write_until_cut(self, *statements, **parameters):
        if parameters:  # the others are the schema's, and the marks of a load's start and end
            left[0] -= 1
            if left[0] == 0:
                raise Cut
        return write(self, *statements, **parameters)

    monkeypatch.setattr(Connection, "write", write_until_cut)
    options = WriteSettings(prune=True)
    with corpus_of(*corpora[0]) as first, corpus_of(*corpora[1]) as second:
        graphs, held = [first, second], 0
        load(first, neo4j.uri, options)
        for cut in count(2, step):
            left[0] = cut
            try:
                load(graphs[1 - held], neo4j.uri, options)
                break
            except Cut:
                held = 1 - held if rerun else held
                load(graphs[held], neo4j.uri, options)
                assert neo4j.snapshot() == expected[held], cut
    assert cut > 12


def test_loads_at_the_same_time_take_turns(neo4j):
    expected = fresh(neo4j, A, B, C, D)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda document: put(neo4j, document), (A, B, C, D)))
    assert neo4j.snapshot() == expected


def test_awkward_names_and_relations_come_back_with_safe_distinct_types(neo4j):
    with awkward_graph() as graph:
        load(graph, neo4j.uri, WriteSettings())
        assert facts_in(neo4j) == facts_of(graph)
    names = column(neo4j, "MATCH (e:Entity)-->(:Entity) RETURN coalesce(e.full_name, e.name)")
    assert names == sorted(NAMES)
    rows = neo4j.query("MATCH (:Entity)-[r]->(:Entity) RETURN r.label AS label, type(r) AS type")
    types = {row["label"]: row["type"] for row in rows}
    assert set(types) == set(RELATIONS)
    assert len({*types.values(), "MENTIONS", "STATED_IN"}) == len(RELATIONS) + 2
    assert (types["Part-Whole(e1,e2)"], types["2nd owner"]) == ("PART_WHOLE_E1_E2", "R_2ND_OWNER")
    unquoted = "|".join(types.values())
    assert column(neo4j, f"MATCH ()-[r:{unquoted}]->() RETURN count(r)") == [len(rows)]
    neo4j.query("CALL db.awaitIndexes()")
    indexed = "MATCH (e:Entity) USING TEXT INDEX e:Entity(name) WHERE e.name = $name RETURN e.iri"
    assert len(neo4j.query(indexed, name="x" * 9000)) == 1


def test_a_relation_keeps_its_type_when_a_namesake_arrives(neo4j):
    for relation in ("part of", "Part-Of", "part of"):
        said = Said(f"Unit {len(documents_in(neo4j))}", "Thing", relation, "Hub", "Thing")
        put(neo4j, stating(said.subject, said), rules=rules_for([relation]))
    assert column(neo4j, "MATCH ()-[r:PART_OF]->() RETURN r.label") == ["part of", "part of"]
    (other,) = column(neo4j, "MATCH ()-[r {label: 'Part-Of'}]->() RETURN type(r)")
    assert re.fullmatch("PART_OF_[0-9A-F]{6}", other)


@pytest.mark.parametrize(
    ("kind", "label"),
    [("Document", "DocumentType"), ("medical device`) //", "MedicalDevice"), ("3D", "Type3D")],
)
def test_an_entity_type_becomes_a_safe_label(neo4j, kind, label):
    with awkward_graph(["Unit"], ["part of"], kind) as graph:
        load(graph, neo4j.uri, WriteSettings())
    assert column(neo4j, "MATCH (e:Entity) UNWIND labels(e) AS l RETURN DISTINCT l") == sorted(
        ["Entity", label]
    )


TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=30)


@settings(
    max_examples=6,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(TEXT, min_size=20, max_size=30), st.sets(TEXT, min_size=1, max_size=2), TEXT, TEXT)
def test_any_unicode_comes_back(neo4j, names, relations, kind, text):
    neo4j.clear()
    for ending in ("", "."):  # the second load replaces every document, and votes again
        with awkward_graph(names, sorted(relations), kind, text) as graph:
            graph.db.execute("UPDATE documents SET file = file || ?", [ending])
            load(graph, neo4j.uri, WriteSettings())
            assert facts_in(neo4j) == facts_of(graph) != []


def documented_queries():
    page = (Path(__file__).parents[2] / "docs" / "neo4j.md").read_text(encoding="utf-8")
    return re.findall(r"```cypher\n(.*?)```", page, re.DOTALL)


def test_spells_are_joined_across_loads_and_answer_the_docs_queries(neo4j):
    career = [(name, text, said) for (name, text), said in CAREER]
    expected = fresh(neo4j, *career[:1]), fresh(neo4j, *career)
    put(neo4j, *career[::2])
    put(neo4j, *career[1::2])
    assert neo4j.snapshot() == expected[1]
    held, lasting = documented_queries()[6:]
    days = {"2020-06-01": ["Ute Brandis"], "2019-02-28": ["Ivo Brandt"], "2019-03-01": []}
    for day, names in days.items():
        assert [row["person"] for row in neo4j.query(held.replace("2020-06-01", day))] == names
    assert [row["person"] for row in neo4j.query(lasting)] == ["Ada Voss", "Ute Brandis"]
    put(neo4j, *career[:1], prune=True)
    assert neo4j.snapshot() == expected[0]


def test_the_queries_in_the_docs_give_the_right_answers(neo4j):
    put(neo4j, A, B, C, D)
    answers = [[list(row.values()) for row in neo4j.query(q)] for q in documented_queries()[:6]]
    orvane = "Orvane Labs Inc."
    found, stored, sentences, repeated, path, older = answers
    assert stored == [[MARIT]]
    assert found == [[orvane, ["ORVANE LABS", "Orvane Labs"]]]
    assert sentences == [
        ["date of birth", "1971-03-02", A[1], "a.txt"],
        ["employer", orvane, B[1], "b.txt"],
        ["employer", orvane, A[1], "a.txt"],
    ]
    assert sorted(repeated) == [
        [MARIT, "employer", orvane, 2],
        [orvane, "headquarters location", "Lyon", 2],
    ]
    assert path == [[[MARIT, orvane, "Lyon"], ["employer", "headquarters location"]]]
    assert older == [[MARIT, 1971, orvane]]
