import re

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.joining import join_mentions
from kgbuild.graph.keys import key_of
from kgbuild.io.digest import digest
from kgbuild.records.analysis import Mention
from tests.tiny import kinds

TYPES = {"P": "Person", "O": "Organization", "L": "Place", "T": "Thing"}


def entities(marked):
    """Each entity's key and its mentions' words, for a text like "[P Ann Lee] left [L Rome]"."""
    text, mentions = "", []
    for index, part in enumerate(re.split(r"[\[\]]", marked)):
        if index % 2:
            mentions.append(Mention(len(text), len(text) + len(part) - 2, TYPES[part[0]]))
        text += part[2:] if index % 2 else part
    found = join_mentions(text, split_sentences(text), mentions, kinds(*TYPES.values()))
    return {key_of(e, digest(text)): [text[a:b] for a, b in e.mentions] for e in found}


def test_surnames_and_titles_join_the_full_name():
    assert entities("[P Marit Oskarsen] won. [P Oskarsen] left, and [P Dr Oskarsen] wept.") == {
        "person/marit_oskarsen": ["Marit Oskarsen", "Oskarsen", "Dr Oskarsen"]
    }


def test_relatives_stay_apart():
    assert entities("[P Ann Lee] raised [P Bo Lee]. [P Bo] left [P Lee].") == {
        "person/ann_lee": ["Ann Lee", "Lee"],
        "person/bo_lee": ["Bo Lee", "Bo"],
    }


def test_acronyms_and_first_words_join_their_organisation():
    found = entities("[O Halcyon Securities Group] ([O HSG]) grew. [O HSG] fell. [O Halcyon] shut.")
    assert found == {
        "thing/halcyon_securities_group": ["Halcyon Securities Group", "HSG", "HSG", "Halcyon"]
    }


def test_a_parent_is_not_joined_to_the_subsidiary_named_after_it():
    assert len(entities("[O Sony Music] belongs to [O Sony].")) == 2


def test_legal_forms_case_and_type_do_not_move_an_iri():
    spellings = ["[O Orvane Labs Inc.]", "[O Orvane Labs]", "[O ORVANE LABS]", "[T Orvane Labs]"]
    assert {key for marked in spellings for key in entities(marked)} == {"thing/orvane_labs"}
    assert list(entities("[O Orvane Foods]")) == ["thing/orvane_foods"]


def test_a_lone_surname_is_local_to_its_document():
    assert entities("[P Smith] sang.").keys().isdisjoint(entities("[P Smith] ran."))


def test_namesake_places_are_told_apart_by_their_qualifiers():
    found = entities("He saw [L Paris], [L Texas] and [L Paris], [L France].")
    assert {"place/paris.texas", "place/paris.france"} <= found.keys()


def test_a_town_is_not_the_state_of_its_name():
    for capital in ("[L Washington, D.C.]", "[L Washington, DC]", "[L Washington], [L DC]"):
        assert "place/washington.dc" in entities(f"She left {capital} in May.")
    assert "place/washington.kentucky" in entities("Born in [L Washington], [L Kentucky], he…")
    for states in (
        "[L Washington], [L Oregon] and [L Idaho]",
        "[L Ohio], [L Washington], [L Utah]",
    ):
        assert "place/washington" in entities(f"She left {states}.")


def test_a_list_of_places_has_no_qualifiers():
    found = entities("It sells in [L Lyon], [L Oslo] and [L Rome], and in [L Chile], [L Peru].")
    assert found.keys() == {f"place/{name}" for name in ("lyon", "oslo", "rome", "chile", "peru")}


def test_a_person_and_a_city_of_one_name_stay_apart():
    found = entities(
        "[P George Washington] died. [P Washington] and [P Washington] missed [L Washington]."
    )
    assert found.keys() == {"person/george_washington", "place/washington"}


def test_a_countrys_other_names_are_one_entity():
    assert entities("[L U.S.] and [L United States]") == {
        "place/united_states": ["U.S.", "United States"]
    }


def test_a_name_that_the_text_gives_as_another_joins_the_first():
    found = entities("[L Peru] (Piruw), officially the [L Republic of Peru], borders [L Chile].")
    assert found == {"place/peru": ["Peru", "Republic of Peru"], "place/chile": ["Chile"]}


def test_a_common_body_is_the_one_named_before_or_else_local():
    found = entities("The [O Brook Institute] opened. The [O Institute] grew.")
    assert found == {"thing/brook_institute": ["Brook Institute", "Institute"]}
    assert entities("The [O Council] met.").keys().isdisjoint(entities("The [O Council] left."))


def test_a_bare_body_is_not_one_that_was_named_in_passing_pages_before():
    pages = "Nothing came of it. " * 120
    found = entities(f"{pages}The [O Russian Navy] left. {pages}He joined the [O Navy].")
    assert found["thing/russian_navy"] == ["Russian Navy"]


def test_a_father_is_not_his_son_who_has_his_name_after_another():
    pages = "Nothing came of it. " * 40
    found = entities(f"[P Peter Holm] taught. {pages}[P Carl Peter Holm] came. [P Holm] left.")
    assert found["person/peter_holm"] == ["Peter Holm", "Holm"]
    assert len(entities("[P Peter Holm]\n\n[P Carl Peter Holm] taught.")) == 1
