"""The group stage, on scores that the tests state."""

import re
from dataclasses import replace

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.excerpts import evidence_of
from kgbuild.extract.group import group
from kgbuild.extract.link import link
from kgbuild.extract.spells import spell_of
from kgbuild.graph.keys import former_keys
from kgbuild.ontology.terms import local_name, read_ontology
from kgbuild.records.analysis import Analysis, Mention, Pair, Slot
from tests.graphs import ONTOLOGIES
from tests.tiny import kinds

TYPES = {
    "P": "Person",
    "O": "Organization",
    "L": "Place",
    "D": "Date",
    "R": "Reference",
    "T": "Role",
}
GENERAL = read_ontology(str(ONTOLOGIES / "general.ttl")).properties
PROPERTIES = {local_name(iri): prop for iri, prop in GENERAL.items()}


def grouped(marked, *scores):
    """In "[P Ann] left [O Aker]", the score "0 P108 1 5" gives the two mentions a logit of 5."""
    text, mentions = "", []
    for index, part in enumerate(re.split(r"[\[\]]", marked)):
        if index % 2:
            mentions.append(Mention(len(text), len(text) + len(part) - 2, TYPES[part[0]]))
        text += part[2:] if index % 2 else part
    start = Analysis("", text, sentences=split_sentences(text), detected=mentions)
    linked = link(start, kinds("Person", "Organization", "Place", "Date"), None)
    owners = {span: n for n, one in enumerate(linked.participants) for span in one.mentions}
    slots = [
        Slot(0, 0, sum(s.end <= m.start for s in linked.sentences), owners[m[:2]], m.type, m[:2])
        for m in mentions
    ]
    pairs = [
        Pair(slots[int(one)], channel, slots[int(other)], float(logit))
        for one, channel, other, logit in map(str.split, scores)
    ]
    return group(replace(linked, scored=pairs), PROPERTIES)


def facts(analysis):
    labels = [entity.label for entity in analysis.entities]
    return [(labels[s], relation, labels[o]) for s, relation, o in analysis.relations]


def test_a_pronoun_gives_its_fact_to_a_person_and_the_evidence_says_where_the_name_is():
    far = "It rained. " * 4
    found = grouped(
        f"[P Ann Lee] met [O Aker]. {far}[R She] joined [O Borg].",
        *("2 ~same 0 3", "2 ~same 1 6", "2 P108 3 5"),
    )
    assert facts(found) == [("Ann Lee", "P108", "Borg")]
    excerpt = evidence_of(found, found.findings[0])
    quoted = excerpt[:2], excerpt.subject, excerpt.subject_name
    assert list(map(found.words, quoted)) == ["She joined Borg.", "She", "Ann Lee"]


def test_a_reference_to_nothing_named_gives_no_fact():
    assert (
        facts(grouped("[R She] joined [O Borg] with [P Ann].", "0 ~same 2 -4", "0 P108 1 5")) == []
    )


def test_a_term_means_throughout_what_its_brackets_define():
    found = grouped(
        '[O Aker Inc.], a Delaware corporation (the "[R Buyer]"), met [O Borg]. '
        "The [R Buyer] bought [O Cole].",
        *("3 ~same 2 4", "3 acquired 4 5"),
    )
    assert facts(found) == [("Aker Inc.", "acquired", "Cole")]


def test_a_short_name_in_brackets_joins_its_full_name():
    found = grouped('[O Aker Marine] ("[O Seaco]") grew. [O Seaco] sued [O Borg].', "2 sued 3 5")
    assert facts(found) == [("Aker Marine", "sued", "Borg")]
    assert "Seaco" in found.entities[0].names


def test_a_short_name_that_the_model_joins_leaves_its_key_to_the_full_name():
    found = grouped("[O Walt Disney Company] grew. [O Disney] fell.", "1 ~same 0 5")
    assert former_keys(found.entities, "x") == [["thing/disney"], []]


def test_an_acronym_is_not_the_start_of_a_longer_name():
    found = grouped("[O United Nations Security Council] met. The [O UN] did.", "1 ~same 0 5")
    assert [len(entity.mentions) for entity in found.entities] == [1, 1]


def test_each_role_keeps_its_own_dates_and_a_value_needs_both_ends():
    ties = [
        f"{value} {channel} {end} 4"
        for value, name in ((1, "role"), (3, "start"), (4, "role"), (5, "start"))
        for channel in (f"~{name}", "P108")
        for end in (0, 2)
    ]
    found = grouped(
        "[P Ann] was [T clerk] of [O Aker] from [D 2011], is [T treasurer] since [D 2019], and wed "
        "in [D 2015].",
        *(
            "0 P108 2 5",
            "1 ~spell 3 3",
            "4 ~spell 5 3",
            "1 ~ended 0 2",
            "6 ~start 0 9",
            "6 P108 0 9",
        ),
        *ties,
    )
    assert [spell_of(found, words).to_json() for words in found.findings[0].spells] == [
        {"role": "clerk", "start": "2011", "ended": True},
        {"role": "treasurer", "start": "2019"},
    ]


def test_of_two_fathers_the_likelier_stays_but_two_siblings_do():
    text = "[P Ann Lee], [P Bo Berg] and [P Cy Cole]."
    found = grouped(text, "0 P22 1 2", "0 P22 2 3", "0 P3373 1 2", "0 P3373 2 3")
    assert [fact[1:] for fact in facts(found)] == [
        ("P22", "Cy Cole"),
        ("P3373", "Bo Berg"),
        ("P3373", "Cy Cole"),
    ]


def test_beyond_one_paragraph_a_country_must_stand_in_its_facts_sentence_and_an_employer_need_not():
    text = "[L Norway]\n\nIt has [L Oslo].\n\n[L Lyon] and [O Aker] grew. [P Ann Lee] is a clerk."
    found = grouped(text, "1 P17 0 5", "2 P17 0 5", "4 P27 0 5", "4 P108 3 5")
    assert facts(found) == [("Ann Lee", "P108", "Aker")]
    assert facts(grouped("[L Norway]\n\nIt has [L Oslo].", "1 P17 0 5")) == [
        ("Oslo", "P17", "Norway")
    ]


def test_a_completed_purchase_does_not_end_the_ownership_that_it_begins():
    text = "[O Aker] has completed its purchase of [O Orvane]."
    owned = "1 P749 0 5", "1 ~ended 0 5"
    for scores, ended in ((owned, [True]), ((*owned, "0 acquired 1 5"), [])):
        [parent] = (f for f in grouped(text, *scores).findings if f.relation == "P749")
        assert [spell.ended for spell in parent.spells] == ended


def test_a_reference_that_was_followed_to_the_other_end_of_its_fact_gives_no_reversed_fact():
    text = "[O Aker] named [O Pell] as [R its] lender."
    scores = "2 ~same 1 1", "2 lender 0 2"
    assert facts(grouped(text, *scores)) == [("Pell", "lender", "Aker")]
    assert facts(grouped(text, *scores, "2 lender 1 9")) == []


def test_a_name_that_long_stood_alone_is_not_short_for_its_later_division():
    pages = "It rained. " * 60
    found = grouped(f"[O Aker] grew. {pages}[O Aker Yards] met. [O Aker] fell.", "2 ~same 1 5")
    assert [entity.names for entity in found.entities] == [("Aker",), ("Aker Yards",)]
