"""brat and Label Studio, which link mentions."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.errors import UsageError
from kgbuild.labelled.formats import format_of, read_labelled
from kgbuild.records.analysis import Entity

TEXT = "Aspirin relieves headache. Take aspirin (ASA) for fever."
ANN = "T1\tDrug 0 7\tAspirin\nT2\tSymptom 17 25\theadache\nR1\ttreats Arg1:T1 Arg2:T2\t\n"


def names(document):
    return [[document.text[a:b] for a, b in entity.mentions] for entity in document.entities]


def brat(folder, ann, text=TEXT):
    (folder / "a.txt").write_bytes(text.encode())
    (folder / "a.ann").write_bytes(ann.encode())
    [document] = read_labelled(str(folder))
    return document


def region(key, start, end, text, *labels):
    value = {"start": start, "end": end, "text": text, "labels": labels or ["Drug"]}
    return {"id": key, "type": "labels", "from_name": "label", "to_name": "text", "value": value}


def relation(*labels, **keys):
    return {"type": "relation", "from_id": "a", "to_id": "h", "labels": labels} | keys


def task(*results, data=None, **keys):
    return {"id": 7, "data": data or {"text": TEXT}, "annotations": [{"result": results}]} | keys


def studio(folder, *tasks):
    path = folder / "export.json"
    path.write_text(json.dumps(tasks, ensure_ascii=False), encoding="utf-8")
    assert format_of(str(path)) == "label-studio"
    return read_labelled(str(path))


ASPIRIN, HEADACHE = region("a", 0, 7, "Aspirin"), region("h", 17, 25, "headache", "Symptom")


@pytest.mark.parametrize(
    "same", ["*\tEquiv T3 T4", "N1\tReference T3 MeSH:1\tx\nN2\tReference T4 MeSH:1\tx"]
)
def test_brat_groups_repeats_and_equivalents(tmp_path, same):
    more = "T3\tDrug 32 39\taspirin\nT4\tDrug 41 44\tASA\nT5\tSymptom 50 55\tfever\n"
    document = brat(tmp_path, f"R2\ttreats Arg2:T5 Arg1:T4\n{ANN}{more}{same}")
    assert names(document) == [["Aspirin", "aspirin", "ASA"], ["headache"], ["fever"]]
    assert document.relations == ((0, "treats", 1), (0, "treats", 2))


def test_pronouns_and_one_name_of_two_types_stay_apart(tmp_path):
    marks = [
        "P 0 3\tShe",
        "P 4 7\tshe",
        "P 8 11\tAda",
        "L 12 15\tAda",
        "L 16 18\tUS",
        "L 19 21\tUS",
    ]
    ann = "".join(f"T{number}\t{mark}\n" for number, mark in enumerate(marks))
    document = brat(tmp_path, ann, "She she Ada Ada US US")
    assert names(document) == [["She"], ["she"], ["Ada"], ["Ada"], ["US", "US"]]


def test_brat_discontinuous_mentions_cover_their_gaps(tmp_path, caplog):
    ann = "T1\tOrgan 0 4;15 19\tleft lung\nT2\tOrgan 9 14;15 19\tright lung"
    document = brat(tmp_path, ann, "left and right\nlung")
    assert names(document) == [["left and right\nlung"], ["right\nlung"]]
    assert "widened to cover their gaps: 1" in caplog.text


@pytest.mark.parametrize(("mark", "start"), [("", 9), ("", 7), ("\ufeff", 9), ("\ufeff", 10)])
def test_brat_reads_windows_texts_however_they_were_counted(tmp_path, mark, start):
    ann = f"T1\tDrug {start} {start + 7}\tAspirin\r\n"
    document = brat(tmp_path, ann, f"{mark}Notes\r\n\r\nAspirin\r\n")
    assert document.text == "Notes\r\n\r\nAspirin\r\n"
    assert document.entities == (Entity("Drug", ((9, 16),)),)


def test_brat_counts_the_events_and_attributes_that_it_leaves_out(tmp_path, caplog):
    document = brat(
        tmp_path,
        f"{ANN}T3\tRelief 8 16\trelieves\nE1\tRelief:T3 Cause:T1 Theme:T2\nA1\tConfidence E1 L1\n"
        "R2\tabout Arg1:E1 Arg2:T2\n#1\tAnnotatorNotes T1\tcheck this\n"
        "R3\tcauses Arg1:T1 Arg2:T2\nA2\tNegation R3\n",
    )
    assert (names(document), document.relations) == (
        [["Aspirin"], ["headache"]],
        ((0, "treats", 1),),
    )
    assert {message.split(": ", 1)[1] for message in caplog.messages} == {
        "events, left out with their triggers: 1",
        "relations of events, left out: 1",
        "attributes, not used: 1",
        "negated relations, read as no relation: 1",
    }


def test_brat_folder_leaves_out_texts_that_are_not_labelled_yet(tmp_path, caplog):
    (tmp_path / "week1").mkdir()
    (tmp_path / "week1/v1.2.txt.gz").write_bytes(gzip.compress(TEXT.encode()))
    (tmp_path / "week1/v1.2.ann.gz").write_bytes(gzip.compress(ANN.encode()))
    files = {"b.txt": TEXT, "b.ann": "", "c.txt": TEXT, "annotation.conf": "[entities]\nDrug"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    [document] = read_labelled(str(tmp_path))
    assert (format_of(str(tmp_path)), document.id) == ("brat", "week1/v1.2")
    assert "empty .ann file, left out: 1" in caplog.text
    assert "passed over (c.txt): 1" in caplog.text
    [alone] = read_labelled(str(tmp_path / "week1/v1.2.txt.gz"))
    assert alone.relations == document.relations == ((0, "treats", 1),)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("T3\tDrug 50 90\tfever", r"mention \[50, 90\] ends past the text \(56 characters\)"),
        ("T3\tDrug 5 5\t", r"mention \[5, 5\] is empty"),
        ("T3\tDrug 33 40\taspirin", "T3 covers 'spirin ', but is quoted as 'aspirin'"),
        ("T2\tDrug 32 39\taspirin", "the id 'T2' is used twice"),
        ("R2\ttreats Arg1:T1 Arg2:T9", "no entity has the id 'T9'"),
        ("*\tEquiv T1 T9", "no entity has the id 'T9'"),
        ("R2\ttreats Arg1:T1", ".* is not a brat line"),
        ("T3 Drug 32 39 aspirin", ".* is not a brat line"),
        ("fever", ".* is not a brat line"),
    ],
)
def test_brat_faults_name_file_and_line(tmp_path, line, message):
    with pytest.raises(UsageError, match=rf"a\.ann, line 4: {message}"):
        brat(tmp_path, ANN + line)


def test_brat_labels_need_their_text(tmp_path):
    (tmp_path / "a.ann").write_text(ANN)
    with pytest.raises(UsageError, match=r"Put a\.txt beside it"):
        read_labelled(str(tmp_path))


@pytest.mark.parametrize(
    ("direction", "expected"),
    [("right", [(0, 1)]), ("left", [(1, 0)]), ("bi", [(0, 1), (1, 0)])],
)
def test_label_studio_follows_the_arrow_and_groups_repeats(tmp_path, direction, expected):
    link = relation("treats", from_id="b", direction=direction)
    [document] = studio(tmp_path, task(link, HEADACHE, ASPIRIN, region("b", 32, 40, "aspirin ")))
    assert (document.id, names(document)) == ("7", [["Aspirin", "aspirin"], ["headache"]])
    assert document.relations == tuple((s, "treats", o) for s, o in expected)


def test_label_studio_reads_one_finished_annotation_a_task(tmp_path, caplog):
    old = {"result": [ASPIRIN], "updated_at": "2024-01-01T00:00:00Z"}
    new = {"result": [HEADACHE], "updated_at": "2024-02-01T00:00:00Z"}
    skipped = {"result": [], "updated_at": "2024-03-01T00:00:00Z", "was_cancelled": True}
    documents = studio(
        tmp_path,
        task(annotations=[new, old, skipped]),
        task(annotations=[old | {"ground_truth": True}, new]),
        task(annotations=[skipped]),
        task(annotations=[], predictions=[old]),
        task(),
    )
    assert list(map(names, documents)) == [[["headache"]], [["Aspirin"]], []]
    assert "unlabelled tasks, left out: 2" in caplog.text


def test_label_studio_project_without_relation_labels_has_one_relation(tmp_path, caplog):
    [document] = studio(tmp_path, task(ASPIRIN, HEADACHE, relation()))
    assert document.relations == ((0, "related to", 1),)
    assert 'read as "related to": 1' in caplog.text


def test_label_studio_finds_the_field_that_was_labelled(tmp_path):
    data = {"text": "A summary, which is longer than the body. " * 3, "body": TEXT, "year": 2024}
    assert studio(tmp_path, task(HEADACHE, data=data))[0].text == TEXT


def test_label_studio_region_may_repeat_and_cross_a_line_end(tmp_path, caplog):
    first, second = region("a", 0, 7, "New\\nAge"), region("a", 0, 7, "New\\nAge", "Brand")
    choice = {"id": "a", "type": "choices", "value": {"choices": ["sure"]}}
    [document] = studio(tmp_path, task(first, second, choice, data={"text": "New\nAge"}))
    assert document.entities == (Entity("Drug", ((0, 7),)),)
    assert "further labels of a region, not used: 1" in caplog.text


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.sampled_from(["💊", "👩‍🔬 ", "é", "東京 ", "so ", "\r\n"]), max_size=8),
    st.booleans(),
)
def test_label_studio_offsets_may_count_utf16_units(tmp_path_factory, pieces, utf16):
    before = "".join(pieces)
    size = (lambda text: len(text.encode("utf-16-le")) // 2) if utf16 else len
    name = "Aspirin💊"
    marked = region("a", size(before), size(before + name), name)
    [document] = studio(tmp_path_factory.mktemp("x"), task(marked, data={"text": before + name}))
    assert document.text == before + name
    assert document.entities[0].mentions == ((len(before), len(before + name)),)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (task(region("a", 50, 90, "fever")), "ends past the text"),
        (task(region("a", 1, 8, "Aspirin")), "covers 'spirin ', but is quoted as 'Aspirin'"),
        (task(region("a", 3, 3, "")), "is empty"),
        (task(ASPIRIN, HEADACHE | {"id": "a"}), "the id 'a' is used twice"),
        (task(ASPIRIN, relation("treats")), "no entity has the id 'h'"),
        (task(ASPIRIN, HEADACHE, relation()), "from 'Aspirin' to 'headache' has no label"),
        (task(ASPIRIN, HEADACHE, relation("treats", direction="up")), "\"direction\" is 'up'"),
        (task(region("a", 3, 10, None), data={"text": "💊 Aspirin works"}), "follows an emoji"),
        (task(region("a", 0, 7, None), data={"text": "/data/upload/1/a.txt"}), "is an address"),
        (task(ASPIRIN | {"type": "hypertextlabels"}), "'hypertextlabels'"),
        (task(ASPIRIN, HEADACHE | {"to_name": "title"}), "regions lie in 2 texts"),
        ({"annotations": []}, '"data" is missing'),
    ],
)
def test_label_studio_faults_name_the_item(tmp_path, bad, message):
    with pytest.raises(UsageError, match=rf"export\.json, item 2, line 1.*{message}"):
        studio(tmp_path, task(ASPIRIN, HEADACHE, relation("treats")), bad)
