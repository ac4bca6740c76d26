"""The published sets give the counts of their own descriptions."""

import gzip
import json

import pytest

from kgbuild.labelled.formats import format_of, read_labelled


def words(document, entity):
    return [document.text[start:end] for start, end in document.entities[entity].mentions]


def predicates(documents):
    return [predicate for document in documents for _, predicate, _ in document.relations]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("redocred/dev_revised", (500, 9_684, 13_189 - 35, 17_284, 95)),
        ("redocred/test_revised", (500, 9_779, 13_018 - 68, 17_448, 95)),
        ("docred/train_annotated", (3_053, 59_493, 79_481 - 390, 38_180, 96)),
        ("docred/test", (1_000, 19_539, 26_704 - 264, 0, 0)),
    ],
)
def test_docred_counts_less_repeated_spans(data, name, counts):
    documents = read_labelled(str(data / f"{name}.json.gz"))
    entities = [entity for document in documents for entity in document.entities]
    facts = predicates(documents)
    mentions = sum(len(entity.mentions) for entity in entities)
    assert (len(documents), len(entities), mentions, len(facts), len(set(facts))) == counts
    assert {document.covers("P17") for document in documents} == {1 if facts else 0}


@pytest.mark.parametrize(
    ("name", "counts"), [("TRAIN_FILE", (8_000, 6_590, 9)), ("TEST_FILE_FULL", (2_717, 2_263, 9))]
)
def test_semeval_counts(data, name, counts):
    documents = read_labelled(str(data / "semeval2010_task8" / f"{name}.TXT"))
    facts = predicates(documents)
    assert (len(documents), len(facts), len(set(facts))) == counts


def test_semeval_relations_agree_with_the_official_key(data):
    folder = data / "semeval2010_task8"
    key = dict(line.split() for line in (folder / "TEST_FILE_KEY.TXT").read_text().splitlines())
    assert key == {
        document.id: "".join(predicates([document])) or "Other"
        for document in read_labelled(str(folder / "TEST_FILE_FULL.TXT"))
    }


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("star/train", (5_019, 11_776, 170)),
        ("star/dev", (500, 1_118, 110)),
        ("star/test", (703, 1_591, 125)),
        ("exact/train", (5_019, 11_313, 211)),
        ("exact/dev", (500, 1_224, 144)),
        ("exact/test", (703, 1_607, 149)),
    ],
)
def test_webnlg_keeps_every_distinct_triple(data, name, counts):
    path = data / "webnlg" / f"{name}_triples.json.gz"
    items = json.loads(gzip.decompress(path.read_bytes()))
    documents = read_labelled(str(path))
    listed = sum(len(item["triple_list"]) for item in items)
    assert (len(documents), listed, len(set(predicates(documents)))) == counts
    for document, item in zip(documents, items, strict=True):
        read = [(words(document, s)[0], p, words(document, o)[0]) for s, p, o in document.relations]
        assert sorted(read) == sorted(set(map(tuple, item["triple_list"])))
        assert document.text == item["text"]


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("Train", (400, 13_351, 4_178, 8)),
        ("Dev", (100, 3_533, 1_162, 6)),
        ("Test", (100, 3_535, 1_163, 8)),
    ],
)
def test_biored_counts(data, name, counts):
    documents = read_labelled(str(data / "biored" / f"{name}.PubTator.gz"))
    facts = predicates(documents)
    mentions = sum(len(document.mentions) for document in documents)
    assert (len(documents), mentions, len(facts), len(set(facts))) == counts
    assert all(document.undirected for document in documents)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("redocred", "docred"),
        ("semeval2010_task8", "semeval"),
        ("webnlg/star", "webnlg"),
        ("biored", "pubtator"),
    ],
)
def test_a_downloaded_folder_is_recognised_among_its_other_files(data, folder, expected):
    assert format_of(str(data / folder)) == expected
