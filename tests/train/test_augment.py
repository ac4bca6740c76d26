from random import Random

from kgbuild.records.analysis import Analysis, Entity
from kgbuild.train.augment import Renamer, join
from recipes import contrasts

FAMILY = Analysis(
    "family",
    "Ann Lee met Tom Lee at the Bank of Leeds. Lee left the bank.",
    (
        Entity("Person", ((0, 7), (42, 45))),
        Entity("Person", ((12, 19),)),
        Entity("Organization", ((27, 40),)),
    ),
    ((0, "met", 1),),
)


def words(document):
    return [[document.text[a:b] for a, b in entity.mentions] for entity in document.entities]


def test_renaming_is_consistent_and_leaves_common_words():
    names = {"Person": ["Okonkwo"], "Organization": ["Ur"], "groups": [["Ann", "Ann"], ["Tom"]]}
    renamed = Renamer([FAMILY], names)(FAMILY, Random(0))
    assert words(renamed) == [["Ann Okonkwo", "Okonkwo"], ["Tom Okonkwo"], ["Bank of Ur"]]


def test_joined_documents_keep_their_labels():
    other = Analysis(
        "", "Bo saw Al.", (Entity("P", ((0, 2),)), Entity("P", ((7, 9),))), ((1, "r", 0),)
    )
    joined = join([FAMILY, other, FAMILY])
    assert words(joined) == words(FAMILY) + words(other)
    assert joined.relations == ((0, "met", 1), (4, "r", 3))


def test_every_contrast_passage_parses_and_lies_in_one_split():
    splits = contrasts.splits()
    ids = [passage.id for passages in splits.values() for passage in passages]
    assert len(ids) == len(set(ids)) >= 7000
    assert not [p.id for some in splits.values() for p in some if set("[]|") & set(p.text)]
