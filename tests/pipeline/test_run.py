"""The main job with the bundled model, from files to facts."""

import json
import os
from pathlib import Path

import pytest
import spacy

import kgbuild
from tests.corpora import life, read_facts, triples, write_corpus

BASED = "Orvane Labs is based in Lyon."
SEAT = ("Orvane Labs", "headquarters location", "Lyon")


def facts_of(texts, /, **settings):
    summary = kgbuild.run(write_corpus(texts), "out.jsonl", max_evidence=0, **settings)
    facts = read_facts()
    for evidence in (e for fact in facts for e in fact["evidence"] if e["document"] in texts):
        assert texts[evidence["document"]][evidence["start"] : evidence["end"]] == evidence["text"]
        for start, end in (evidence["subject"], evidence["object"]):
            assert evidence["start"] <= start < end <= evidence["end"]
    return facts, summary


def seat(facts):
    [fact] = [f for f in facts if f["predicate"]["label"] == SEAT[1]]
    return fact


@pytest.mark.parametrize(
    "before",
    [
        "It rained all day. " * 3000,
        "The wind was cold.\r\n\r\n" + (" " * 70 + "\r\n") * 15_000,
        "x" * 2_000_000 + " ",
        "🧪𝔸 is odd.\r\n",
    ],
    ids=["3000 sentences", "over a million characters", "no spaces", "emoji"],
)
def test_the_last_fact_is_found_with_the_documents_own_offsets(before):
    facts, _ = facts_of({"a.txt": before + BASED})
    [evidence] = seat(facts)["evidence"]
    assert (evidence["start"], evidence["text"]) == (len(before), BASED)


def test_a_fact_at_the_end_of_a_900_token_sentence_is_found():
    facts, _ = facts_of({"a.txt": "It rained, " + "and it rained again, " * 180 + f"and {BASED}"})
    assert SEAT in triples(facts)


def test_a_pronoun_reaches_the_name_that_opened_a_long_paragraph(extractor):
    text = (
        "Corvin Hale is an engineer. "
        + "He sailed a great deal as a boy. " * 70
        + "He was born in Leeds."
    )
    found = {(f.subject.label, f.predicate.label, f.object.label) for f in extractor.extract(text)}
    assert ("Corvin Hale", "place of birth", "Leeds") in found


def test_a_pronoun_reaches_a_name_many_paragraphs_back_and_is_no_node(extractor):
    text = "Corvin Hale is an engineer." + f"\n\n{WEATHER}" * 12 + "\n\nHe was born in Leeds."
    [fact] = extractor.extract(text)
    assert (fact.subject.label, fact.object.label) == ("Corvin Hale", "Leeds")
    [evidence] = fact.evidence
    assert (text[slice(*evidence.subject)], evidence.subject_name) == ("He", (0, 11))


def test_two_filers_boilerplate_is_scored_apart_and_dated_by_each_record():
    text = "We appointed Ute Brandis as our Chief Financial Officer, effective yesterday."
    filers = {"Orvane Labs Inc.": "2019-03-05", "Brook Mills Corp.": "2021-07-01"}
    lines = (json.dumps({"firm": firm, "date": day, "text": text}) for firm, day in filers.items())
    facts, summary = facts_of({"a.jsonl": "\n".join(lines)}, subject_field="firm")
    role = {"role": "Chief Financial Officer"}
    assert {f["object"]["label"]: f["qualifiers"] for f in facts} == {
        "Orvane Labs Inc.": [role | {"start": "2019-03-04"}],
        "Brook Mills Corp.": [role | {"start": "2021-06-30"}],
    }
    assert summary.extracted == 2
    assert {text[slice(*f["evidence"][0]["object"])].lower() for f in facts} <= {"we", "our"}


def test_evidence_points_at_the_mention_that_states_the_fact():
    text = f"Lyon was foggy. {BASED}"
    [evidence] = seat(facts_of({"a.txt": text})[0])["evidence"]
    assert (evidence["text"], evidence["object"][0]) == (BASED, text.rindex("Lyon"))


def test_nothing_to_find_gives_an_empty_graph_and_says_why():
    facts, summary = facts_of({"a.txt": "", "b.txt": " \n", "c.txt": "It rained, so they left."})
    assert facts == [] and "two entities" in str(summary)


def test_pairs_left_out_of_a_list_of_400_places_are_counted():
    towns = ", ".join(["Lyon", "Oslo", "Rome", "Bern", "Riga"] * 80)
    _, summary = facts_of({"a.txt": f"The tour stops in {towns}."})
    assert summary.dropped["pairs too far apart in one sentence"] > 10_000


def test_spellings_of_a_company_in_several_files_are_one_entity():
    texts = {"a.txt": "Orvane Labs Inc. is based in Lyon.", "b.txt": BASED, "c.txt": BASED.upper()}
    facts, _ = facts_of(texts | {"d.txt": "Orvane Foods is based in Lyon."})
    foods, labs = (f for f in facts if f["predicate"]["label"] == SEAT[1])
    assert foods["subject"]["label"] == "Orvane Foods"
    names = {labs["subject"]["label"], *labs["subject"]["aliases"]}
    assert names == {"Orvane Labs Inc.", "Orvane Labs", "ORVANE LABS"} and labs["support"] == 3


def test_fifty_copies_of_a_story_are_one_support_and_scored_once():
    facts, summary = facts_of({f"{n}/notes.txt": BASED for n in range(50)})
    assert (seat(facts)["support"], len(seat(facts)["evidence"]), summary.extracted) == (1, 50, 1)


WEATHER = (
    " The morning was cold and the roads were wet. Few people were out, and the shops opened late."
    " By noon the sky had cleared, though the wind kept up until dark."
    " The harvest had been poor that year, so prices stayed high all winter."
)


# The longest filler puts each repeat in a passage of its own.
@pytest.mark.parametrize("after", [" ", "\n\n", WEATHER * 5 + "\n\n"], ids=len)
def test_repeating_a_sentence_does_not_make_it_surer(after):
    extractor = kgbuild.load(min_confidence=0.05)
    sentence = "Eva Falk has long worked for Brook Mills."
    ending = f"\n\n{WEATHER}" * 2  # one paragraph alone would be read with no gate
    once, often = (extractor.extract((sentence + after) * n + ending) for n in (1, 6))
    assert max(f.confidence for f in often) == pytest.approx(
        max(f.confidence for f in once), abs=0.01
    )


def test_records_keep_their_fields_and_a_repeated_id_is_reported():
    records = [{"id": "r1", "url": f"u{n}", "text": life(n)} for n in range(2)]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    facts, summary = facts_of({"a.jsonl": lines}, keep_field=["url"], texts="texts.jsonl")
    places = {(e["document"], e["fields"]["url"]) for f in facts for e in f["evidence"]}
    assert places == {("a.jsonl#r1", "u0"), ("a.jsonl#r1#2", "u1")}
    assert "corpus/a.jsonl#r1#2" in summary.warnings[0]
    assert [(t["document"], t["text"]) for t in read_facts("texts.jsonl")] == [
        ("a.jsonl#r1", life(0)),
        ("a.jsonl#r1#2", life(1)),
    ]


def test_a_bad_file_is_named_and_costs_no_other():
    texts = {"a.txt": BASED, "b.pdf": "not a PDF", "c.csv": "left,right\none,two\n"}
    facts, summary = facts_of(texts, report="report.json")
    assert SEAT in triples(facts)
    skipped = json.loads(Path("report.json").read_text())["skipped"]
    assert [skip["document"] for skip in skipped] == ["b.pdf", "c.csv"]
    assert "left, right" in skipped[1]["detail"].replace("'", "") and "b.pdf" in str(summary)


def test_strict_fails_on_a_skip_and_leaves_the_output():
    earlier, _ = facts_of({"a.txt": life(0)})
    with pytest.raises(kgbuild.KgbuildError, match="b.pdf"):
        facts_of({"a.txt": BASED, "b.pdf": "not a PDF"}, strict=True)
    assert read_facts() == earlier


def test_a_corpus_where_nothing_can_be_read_fails():
    with pytest.raises(kgbuild.KgbuildError, match="Nothing in corpus could be read"):
        facts_of({"b.pdf": "not a PDF"})


def test_the_runs_own_files_are_not_read():
    write_corpus({"a.txt": BASED})
    for _ in range(2):
        summary = kgbuild.run(
            "corpus", "corpus/out.jsonl", work="corpus/work", report="corpus/r.json"
        )
        assert (summary.documents, summary.skipped) == (1, [])


def test_text_in_another_language_draws_a_warning():
    german = (
        "Die Stadt liegt an einem Fluss und ist seit dem Mittelalter für ihre Brücken bekannt. "
    )
    _, summary = facts_of({"de.txt": german * 6, "en.txt": BASED})
    assert [w for w in summary.warnings if "language" in w and "de.txt" in w and "en.txt" not in w]


def test_extract_gives_what_a_run_writes(extractor):
    facts, _ = facts_of({"a.txt": life(3)})
    for evidence in (e for fact in facts for e in fact["evidence"]):
        evidence |= {"source": "text", "document": "text"}
    assert [fact.to_json() for fact in extractor.extract(life(3))] == facts != []


def test_a_nationality_is_its_country_but_a_language_is_itself(extractor):
    texts = ["Eva Falk is a Norwegian chemist.", "French is the official language of Senegal."]
    found = {(f.predicate.label, f.object.label) for text in texts for f in extractor.extract(text)}
    assert {("country of citizenship", "Norway"), ("official language", "French")} <= found


def test_another_pipelines_types_are_mapped():
    nlp = spacy.blank("en")
    patterns = {"the Orvane Labs": "FIRM", "Lyon": "GPE", "first": "ORDINAL", "in": "GPE"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": k, "pattern": p} for p, k in patterns.items()]
    )
    nlp.to_disk("pipeline")
    text = "At first, the Orvane Labs was based in Lyon."
    facts, summary = facts_of(
        {"a.txt": text}, entities="pipeline", entity_types={"FIRM": "Organization"}
    )
    assert SEAT in triples(facts) and seat(facts)["subject"]["type"] == "Organization"
    assert summary.entities == 2, "a lone joining word is no name"
    assert summary.dropped["mentions of a type that the model lacks"] == 1


def test_spacys_own_pipeline_can_find_the_entities():
    if "EN_CORE_WEB_SM" not in os.environ:
        pytest.skip("EN_CORE_WEB_SM does not name that pipeline's folder")
    facts, _ = facts_of(
        {"a.txt": "John Baker was born in Chicago."}, entities=os.environ["EN_CORE_WEB_SM"]
    )
    assert ("John Baker", "place of birth", "Chicago") in triples(facts)


KNOWN = """
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix : <http://known.example/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> . @prefix schema: <https://schema.org/> .
:anna a schema:Person ; rdfs:label "Anna Brook" ; wdt:P19 :bergen ; wdt:P20 :oslo .
:bergen a schema:Place ; rdfs:label "Bergen" . :oslo a schema:Place ; rdfs:label "Oslo" .
"""


def test_an_input_graph_lends_its_iris_and_marks_what_it_holds():
    Path("known.ttl").write_text(KNOWN)

    def marks(**settings):
        facts, _ = facts_of({"a.txt": life(0)}, kg="known.ttl", **settings)
        own = [f for f in facts if f["subject"]["iri"] == "http://known.example/anna"]
        return {f["object"]["label"]: (f["known"], f.get("origin")) for f in own}

    assert marks() == {"Bergen": (True, None), "1800": (False, None)}
    assert marks(only_new=True) == {"1800": (False, None)}
    copied = (True, "input graph")
    assert marks(add_known=True) == marks() | {"Oslo": copied, "Person": copied}
