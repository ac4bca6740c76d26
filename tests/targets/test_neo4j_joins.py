from kgbuild.ontology.iris import DEFAULT_BASE
from tests.neo4j_graphs import based, born, corpus_of, facts_in, facts_of, put, stating, works

A = stating("a.txt", works("Li Ek", "Disney"), based("Disney", "Ely"), born("Li Ek", "1961"))
B = stating("b.txt", works("Li Ek", "Walt Disney Company"), born("Li Ek", "1961-02"))
C = stating("c.txt", born("Li Ek", "1984"), born("Bo Ek", "1950"))
D = stating("d.txt", born("Bo Ek", "1951"))


def annotate(neo4j):
    neo4j.query(
        """MATCH (e:Entity) WHERE $iri IN [e.iri] + coalesce(e.same_as, [])
        MATCH ()-[fact:EMPLOYER]->(e)-[stated:STATED_IN]->({document: 'a.txt'})-[named]->(e)
        SET e.`my score` = 7, e:`My label`, fact.checked = true, stated.read = 1, named.seen = 2
        CREATE (:TestNote)-[:`IS ABOUT` {by: 'me'}]->(e), (e)-[:LIKES]->(e)""",
        iri=f"{DEFAULT_BASE}thing/disney",
    )


def test_loads_that_join_and_part_equal_one_load_and_keep_the_users_additions(neo4j):
    put(neo4j, A, B, C, D)
    with corpus_of(A, B, C, D) as graph:
        assert facts_in(neo4j) == facts_of(graph)
    annotate(neo4j)
    expected = neo4j.snapshot()
    neo4j.clear()
    put(neo4j, A, C)
    annotate(neo4j)
    put(neo4j, A, B, C, D)
    assert neo4j.snapshot() == expected
    marked = neo4j.query("MATCH (:TestNote)-->(e:`My label`) RETURN e.name AS name")
    assert marked == [{"name": "Walt Disney Company"}]


def test_of_two_values_of_the_users_property_neither_is_lost(neo4j):
    put(neo4j, A)
    put(neo4j, B)
    neo4j.query("MATCH (e:Organization) SET e.mine = e.name")
    put(neo4j, A, B)
    kept = "MATCH (e:Organization) RETURN e.mine AS mine, e.kg_withdrawn AS gone ORDER BY mine"
    assert neo4j.query(kept) == [
        {"mine": "Disney", "gone": True},
        {"mine": "Walt Disney Company", "gone": None},
    ]
