"""Which of a document's stated mentions are one entity, and under which key."""

import re

import pytest

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.link import BOARDS, link
from kgbuild.graph.keys import former_keys, key_of
from kgbuild.records.analysis import Analysis, Mention
from tests.extract.test_aliases import TYPES
from tests.tiny import kinds


def linked(marked):
    text, mentions = "", []
    for index, part in enumerate(re.split(r"[\[\]]", marked)):
        if index % 2:
            mentions.append(Mention(len(text), len(text) + len(part) - 2, TYPES[part[0]]))
        text += part[2:] if index % 2 else part
    start = Analysis("", text, sentences=split_sentences(text), detected=mentions)
    return link(start, kinds(*TYPES.values()), None)


def keys(marked):
    """Each mention's key less its first segment. One that is local to the document ends in ".x"."""
    found = {span: key_of(e, "x") for e in linked(marked).entities for span in e.mentions}
    return " ".join(found[span].partition("/")[2] for span in sorted(found))


TITLES = {
    "[P Bharat Ratna Pranab Mukherjee]": "pranab_mukherjee",
    "[P Former Prime Minister Ann Lee], [P Lt. Gen. Bo Poe]": "ann_lee bo_poe",
    "[P Jane Roe, Ph.D.] left. [P Judge Roe] wept.": "jane_roe jane_roe",
    "[P Queen Elizabeth II] met [P Queen Latifah].": "elizabeth_ii queen_latifah",
    "[P Captain America] met [P Dean Baker].": "captain_america dean_baker",
    "[P Governor Smith]": "smith.x",
}
SPOUSES = {
    "[P Edwin Crale] left. Mrs. [P Crale] wept.": "edwin_crale mrs_crale.x",
    "[P Tarek Crale] left. He ran. [P Ms Crale] wept.": "tarek_crale ms_crale.x",
    "[P Tarek Crale] met [P Mrs Crale]. [P Mr Crale] ran.": "tarek_crale mrs_crale.x tarek_crale",
    "[P Ann Lee] met [P Tom Lee]. Mr [P Lee] and Mrs [P Lee]": "ann_lee tom_lee tom_lee ann_lee",
    "[P Oyin Ade] joined us. Mrs. [P Ade] is 50.": "oyin_ade oyin_ade",
    "[P Mr Poe] met [P Mrs Poe]. [P Poe] left.": "mr_poe.x mrs_poe.x mr_poe.x",
    "[P Mr Poe] came. [P Poe] left.": "poe.x poe.x",
    "[P John Poe] met Mrs [P John Poe].": "john_poe mrs_john_poe.x",
    "Mr and Mrs [P John Poe] left.": "john_poe",
    "[P Ann Poe] ran. Mrs [P Poe] met Miss [P Poe].": "ann_poe ann_poe miss_poe.x",
}
VARIANTS = {
    "[P Ann Lee] left. [P Ann K. Lee] ran. [P Ann Kay Lee] sat.": "ann_kay_lee " * 3,
    "[P Ann Lee] left. [P Ann K. Lee] ran. [P Ann B. Lee] sat.": "ann_lee ann_k_lee ann_b_lee",
    "[P William H. Poe] left. [P Bill Poe] ran.": "william_h_poe william_h_poe",
    "[P William Poe] met [P Bill Poe].": "william_poe bill_poe",
    "[P George W. Bush] won. His father, [P George Bush], lost.": "george_w_bush george_bush",
    "[P Luis Roca] ran. His children are Bo and [P Luis A. Roca].": "luis_roca luis_a_roca",
    "[P John Poe Jr.] left. [P John Poe] ran.": "john_poe_jr john_poe",
    "[P John Poe III] left. Mr [P Poe] ran.": "john_poe_iii john_poe_iii",
    '[P Edwin] "[P Buzz]" [P Aldrin] flew. [P Buzz Aldrin] sat.': "edwin_aldrin edwin_aldrin",
}
PIECES = {
    "[P Tomas and Ilse Brenner] left.": "tomas_brenner ilse_brenner",
    "[P Dennis C.] Joines left.": "dennis_c_joines",
    "I met [P Dennis C.] The rest left.": "dennis_c",
    "[P Vasquez], [P Marisol] left. [P Vasquez] ran.": "marisol_vasquez marisol_vasquez",
    "By [P OKAFOR, Chidi E.]": "chidi_e_okafor",
    "By [P van Dam], [P Anna] and [P Poe], [P J.]": "anna_van_dam j_poe",
    "Unlike [P Smith], [P John] won.": "smith.x john.x",
    "[P Lennon], [P Starr] and [P Best] sang.": "lennon.x starr.x best.x",
    "[P Charles, Prince] met [P Poe, Jr.]": "charles%2C_prince poe%2C_jr",
    "[P Anna], [P Tomas] and [P Ilse M. Brenner]": "anna_brenner tomas_brenner ilse_m_brenner",
    "The brothers [P Tunde] and [P Femi Ade]": "tunde_ade femi_ade",
    "His brothers [P Aurangzeb] and [P Murad Baksh]": "aurangzeb.x murad_baksh",
    "[P Lenin] and [P Leon Trotsky]": "lenin.x leon_trotsky",
    "[P Tom Poe] ran. [P Tom] and [P Ann Lee] sat.": "tom_poe tom_poe ann_lee",
}
RENAMED = {
    "[P Mary Holt] (née [P Baker]) met [P Tom Baker].": "mary_holt mary_holt tom_baker",
    "[P Bob Dylan] (born [P Robert Zimmerman]) sang.": "bob_dylan bob_dylan",
    "[O Arden Inc.], formerly known as [O Brill], grew.": "arden arden",
    "[O Brill] changed its name to [O Arden].": "arden arden",
    "[O Arden], formerly [O Brill]'s unit, grew.": "arden brill",
    "[O Arden], a unit of [O Tern], formerly [O Brill].": "arden tern brill",
    "[O Tern] (f/k/a [O Shell]) owns [O Opco] (f/k/a [O Tern]).": "tern shell opco tern",
}
TOWNS = {
    "[L Paris], [L Texas] is not [L Paris], the French capital.": "paris.texas texas paris.france",
    "[L Perth, Australia] is not the Scottish city of [L Perth].": "perth.australia perth.scotland",
    "[L Paris, Texas] grew. [L Paris], an American town, won.": "paris.texas paris.texas",
    "[L Paris], the French capital": "paris",
}
LINES = {
    "The firm has its seat in [L Bergen\nRead] more >>": "bergen",
    "The firm was founded in 2014 by [P Ann Lee\nLatest] News\nSport": "ann_lee",
    "[O Menu]\n[O Acme] grew.": "acme",
    "Share\n[P Tweet\nAnn Lee] founded the firm.": "ann_lee",
    "[P Ann Lee\nTom Poe] founded the firm in the spring of 2014.": "ann_lee tom_poe",
    "The firm was founded in 2014 by [P Ann\nLee].": "ann_lee",
    "The firm was founded in 2014 by [P Ann\nLee] and sold in the next year to a\nbank.": "ann_lee",
    "She was for many years with the [O Bank of\nTasmania] Ltd": "bank_of_tasmania",
}
BODIES = {
    "[O Justicialist Party] ([O PJ])": "justicialist_party justicialist_party",
    "[O Halden Marine] ([O NYSE])": "halden_marine nyse",
    "[O HALDEN CORP /DE/] is [O Halden].": "halden halden",
    "[O Acme] shut its [O Healthcare Division], not [O Joy Division].": "acme joy_division",
    "The [O Supreme Court] and the [O Ministry of Health]": "supreme_court.x ministry_of_health.x",
    "[L Kenya]'s [O Senate] met. The [O Senate] rose.": "kenya senate_of_kenya senate_of_kenya",
    "A [L Kenyan] politician sat in the [O Senate].": "kenyan senate_of_kenya",
    "The [O Senate] voted on [L China].": "senate.x china",
    "The [O Kenyan Senate] met. [L Kenya]'s [O Senate]": "kenyan_senate kenya kenyan_senate",
    "[L Peru]'s [O Navy], [L Chile]'s [O Navy], the [O Navy]": (
        "peru navy_of_peru chile navy_of_chile navy.x"
    ),
    "The [O Senate] of the [L Australian] state": "senate.x australian",
    "[O Acme Foods] grew. The [O Acme Board], the [O Tea Board]": "acme_foods acme_foods tea_board",
    "The [O Audit] Committee of [O Acme]": "acme",
    "The [O White House] met the [O House].": "white_house house.x",
    "The [O Board of Directors of Acme] and [O Tern's Audit Committee]": "acme tern",
    "The [O International Olympic Committee] met. The [O Committee] rose.": (
        "international_olympic_committee " * 2
    ),
}
CASES = TITLES | SPOUSES | VARIANTS | PIECES | RENAMED | TOWNS | LINES | BODIES


@pytest.mark.parametrize("marked", CASES)
def test_each_mention_gets_its_entitys_key(marked):
    assert keys(marked) == CASES[marked].strip()


def test_a_board_or_a_committee_is_left_out_and_counted():
    found = linked("[O Acme] has a [O Board of Directors] and an [O Audit and Risk Committee].")
    assert [entity.label for entity in found.entities] == ["Acme"]
    assert found.counts[BOARDS] == 2


@pytest.mark.parametrize(
    ("marked", "former"),
    [
        ("[P Governor Ann Lee]", [["person/governor_ann_lee"]]),
        ("[P Tomas] and [P Ilse Brenner]", [["person/tomas.x"], []]),
        ("[O Arden], formerly [O Brill].", [["thing/brill"]]),
        ("It is in [L Bergen\nRead] more", [["place/bergen_read"]]),
        ("[L Peru]'s [O Senate] and [L Peru]'s [O Supreme Court]", [[], ["thing/senate.x"], []]),
        ("[P Mr Poe] met [P Mrs Poe].", [["person/poe.x"], []]),
        ("Mrs [P John Poe]", [[]]),
        ("[P Ann Lee] left. [P Dr Lee] ran.", [[]]),
    ],
)
def test_an_earlier_key_leads_to_one_entity_and_never_to_a_stranger(marked, former):
    assert former_keys(linked(marked).entities, "x") == former


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[O Arn Inc.] owns [O Arn LLC]. [O Arn] grew.", {"Arn Inc.": 2, "Arn LLC": 1}),
        ("[O Arn Inc.] grew. So did [O Arn Ltd].", {"Arn Inc.": 1, "Arn Ltd": 1}),
        ("[O Arn Inc.] grew. Then [O Arn Corp] fell.", {"Arn Inc.": 2}),
        (f"[O Arn Inc.] grew. {'It rained. ' * 4}[O Arn Ltd] fell.", {"Arn Inc.": 2}),
        ("[O Arn Ltd] is [O Arn Limited].", {"Arn Limited": 2}),
        ("[O Arn Inc.], formerly known as [O Arn LLC], grew.", {"Arn Inc.": 2}),
    ],
)
def test_a_text_can_tell_companies_apart_by_their_legal_forms(marked, expected):
    assert {e.label: len(e.mentions) for e in linked(marked).entities} == expected
