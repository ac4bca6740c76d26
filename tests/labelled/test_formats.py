"""Each file format on small samples: what it gives, however it was saved, and what is refused."""

import gzip
import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.errors import UsageError
from kgbuild.labelled.formats import format_of, read_labelled
from kgbuild.labelled.formats.native import to_json
from kgbuild.records.analysis import Analysis, Branch, Entity

TEXT = "São Paulo is in Brazil."
CITY = {"id": "s", "type": "Place", "mentions": [[0, 9]]}
IN = {"subject": "s", "predicate": "in", "object": "b"}
NATIVE = {
    "id": "1",
    "text": TEXT,
    "entities": [CITY, {"id": "b", "type": "Place", "mentions": [[16, 22]]}],
    "relations": [IN],
}
SAO_PAULO = {"name": "São Paulo", "sent_id": 0, "pos": [0, 2], "type": "LOC"}
DOCRED = {
    "title": "1",
    "sents": [["São", "Paulo", "is", "in", "Brazil", "."]],
    "vertexSet": [[SAO_PAULO], [SAO_PAULO | {"name": "Brazil", "pos": [4, 5]}]],
    "labels": [{"h": 0, "r": "in", "t": 1}],
}
SEMEVAL = '1\t"<e1>São Paulo</e1> is in <e2>Brazil</e2>."\nin(e1,e2)\nComment:\n\n'
PUBTATOR = (
    "1|t|São Paulo\n1|a|is in Brazil.\n"
    "1\t0\t9\tSão Paulo\tPlace\tQ174\n1\t16\t22\tBrazil\tPlace\tQ155\n1\tin\tQ174\tQ155\tNo\n"
)
EXPECTED = Analysis(
    "1", TEXT, (Entity("Place", ((0, 9),)), Entity("Place", ((16, 22),))), ((0, "in", 1),)
)
NOMINALS = tuple(replace(entity, type="Nominal") for entity in EXPECTED.entities)


def lines(*items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def array(*items):
    return "[\n" + ",\n".join(lines(item).strip() for item in items) + "\n]\n"


def read(folder, text):
    (folder / "labels").write_bytes(text.encode())
    return read_labelled(str(folder / "labels"))


SAMPLES = {
    "kgbuild": (lines(NATIVE), EXPECTED),
    "docred": (array(DOCRED), EXPECTED),
    "semeval": (SEMEVAL, replace(EXPECTED, entities=NOMINALS, pairs=frozenset({(0, 1)}))),
    "pubtator": (PUBTATOR, replace(EXPECTED, undirected=True)),
}
SAVES = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n").rstrip()).encode(),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("kind", SAMPLES)
def test_content_alone_gives_the_format_and_the_document(tmp_path, kind, save):
    text, expected = SAMPLES[kind]
    path = tmp_path / "labels.txt"
    path.write_bytes(SAVES[save](text))
    assert (format_of(str(path)), read_labelled(str(path))) == (kind, [expected])


@pytest.mark.parametrize(
    "keys",
    [
        {"id": ""},
        {"coverage": {}},
        {"coverage": {"*": 0.5, "in": 1.0}, "types": ("Place",)},
        {"pairs": frozenset({(1, 0)}), "undirected": True},
        {"pairs": frozenset(), "types": (), "relations": ()},
        {"entities": (NOMINALS[0], Entity("A", ((16, 22), (0, 3)), (Branch("x", 0), Branch("y"))))},
    ],
)
def test_every_field_survives_json(tmp_path, keys):
    document = replace(EXPECTED, **keys)
    assert read(tmp_path, lines(to_json(document))) == [document]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text())
def test_any_utf8_text_is_read_unchanged(tmp_path_factory, tail):
    document = replace(EXPECTED, text=TEXT + tail)
    assert read(tmp_path_factory.mktemp("x"), lines(to_json(document))) == [document]


def test_padded_names_and_offsets_with_a_point_read_as_clean_ones(tmp_path):
    city = CITY | {"type": " Place ", "mentions": [[0.0, 9.0]]}
    assert read(tmp_path, lines(NATIVE | {"entities": [city, NATIVE["entities"][1]]})) == [EXPECTED]


def test_semeval_lines_may_end_in_a_carriage_return_alone(tmp_path):
    assert read(tmp_path, SEMEVAL.replace("\n", "\r")) == [SAMPLES["semeval"][1]]


def test_complete_for_narrows_the_negatives(tmp_path):
    [document] = read(tmp_path, lines(NATIVE | {"complete_for": ["in"], "meta": {"by": "Ada"}}))
    assert (document.covers("in"), document.covers("near")) == (1, 0)


@pytest.mark.parametrize(("undirected", "count"), [(False, 2), (True, 1)])
def test_repeated_relations_count_once(tmp_path, undirected, count):
    relations = [IN, IN, IN | {"subject": "b", "object": "s"}]
    [document] = read(tmp_path, lines(NATIVE | {"relations": relations, "undirected": undirected}))
    assert document.relations == ((0, "in", 1), (1, "in", 0))[:count]


def test_semeval_keeps_e1_first_whatever_the_direction(tmp_path):
    sentence = '"A "big" <e2>fire </e2>made <e1>smoke</e1>."'
    first, second = read(tmp_path, f"8\t{sentence}\nCause-Effect(e2,e1)\n9\t{sentence}\nOther")
    assert first.text == 'A "big" fire made smoke.'
    assert [entity.mentions for entity in first.entities] == [((18, 23),), ((8, 12),)]
    assert (first.relations, second.relations) == (((1, "Cause-Effect", 0),), ())


def test_webnlg_finds_whole_tokens_and_keeps_loops(tmp_path):
    triples = [["York", "in", "U.S."], ["York", "in", "U.S."], ["York", "near", "York"]]
    item = {"text": "York , Yorkshire , York , UaSa , U.S.", "triple_list": triples}
    [document] = read(tmp_path, array(item))
    assert document.entities == (
        Entity("Entity", ((0, 4), (19, 23))),
        Entity("Entity", ((33, 37),)),
    )
    assert document.relations == ((0, "in", 1), (0, "near", 0))


@pytest.mark.parametrize("both", ["D1,D2", "D1|D2"])
def test_pubtator_entities_are_concepts(tmp_path, both):
    concepts = [
        ("aa", "D1"),
        ("bb", both),
        ("cc", "-"),
        ("dd", "-"),
        ("CC", "-"),
        ("ee", "p|SUB|A"),
    ]
    marks = [f"5\t{3 * i}\t{3 * i + 2}\t{w}\tT\t{c}\n" for i, (w, c) in enumerate(concepts)]
    links = "5\tBind\tD2\tD1\n5\tBind\tD1\tD2\tNovel\n5\tBind\tp|SUB|A\tD2\n"
    [document] = read(tmp_path, "5|t|aa bb\n5|a|cc dd CC ee\n" + "".join(marks) + links)
    names = [[document.text[a:b] for a, b in entity.mentions] for entity in document.entities]
    assert names == [["aa", "bb"], ["bb"], ["cc", "CC"], ["dd"], ["ee"]]
    assert document.relations == ((0, "Bind", 1), (1, "Bind", 4))


def native(**keys):
    return lines(NATIVE) + "\n" + lines(NATIVE | keys)


def span(*mentions):
    return native(entities=[CITY | {"mentions": mentions}], relations=[])


def docred(**keys):
    return array(DOCRED, DOCRED | {"vertexSet": [[SAO_PAULO | keys]], "labels": []})


FAULTS = [
    (span([16, 30]), "line 3: mention [16, 30] ends past the text (23 characters)"),
    (span([-3, 2]), "line 3: mention [-3, 2] starts before the text"),
    (span([9, 2]), "line 3: mention [9, 2] ends before it starts"),
    (span([3, 4]), "line 3: mention [3, 4] is empty"),
    (span([0, 2.5]), 'line 3: "entities[0].mentions[0][1]" is 2.5'),
    (span(), 'line 3: "entities[0].mentions" is []'),
    (native(entities=[CITY, CITY]), "line 3: the id 's' is used twice"),
    (native(entities=[CITY]), "line 3: no entity has the id 'b'.\nThis document has: s."),
    (native(pairs=[["s", "x"]]), "line 3: no entity has the id 'x'"),
    (native(relation=[IN]), 'line 3: "relation" is not a known key'),
    (native(relations=[IN | {"predicate": " "}]), 'line 3: "relations[0].predicate" is blank'),
    (native(coverage={"in": 2}), 'line 3: "coverage.in" is 2'),
    (native(coverage={}, complete_for=[]), 'line 3: both "complete_for" and "coverage"'),
    (native(text="@").replace("@", TEXT + "\\ud83d"), 'line 3: "text" holds half of an emoji'),
    (lines({"text": TEXT}), 'line 1: "entities" is missing'),
    (lines(NATIVE, [1]), "line 2: this is [1], not a JSON object"),
    (lines(NATIVE) + lines(NATIVE)[:-2] + "\n" + lines(NATIVE), "line 2: broken JSON"),
    (array(DOCRED, DOCRED)[:-3], "item 2, line 3: broken JSON"),
    (array(DOCRED) * 2, "line 4: broken JSON (More follows the array"),
    (docred(pos=[5, 7]), "item 2, line 3: mention [5, 7] of sentence 0 lies outside"),
    (docred(sent_id=-1), "item 2, line 3: mention [0, 2] of sentence -1 lies outside"),
    (docred(pos=[2, 2]), "item 2, line 3: mention [2, 2] of sentence 0 is empty"),
    (docred(pos=[0, 1]), "item 2, line 3: mention [0, 1] of sentence 0 covers 'São', but"),
    (array(DOCRED | {"vertexSet": [[SAO_PAULO]]}), "item 1, line 2: no entity has the id '1'"),
    (array({"text": "ab", "triple_list": [["a", "r", "ab"]]}), "item 1, line 2: 'a' is not in"),
    (array({"text": "a", "triple_list": [["a", "r"]]}), 'item 1, line 2: "triple_list[0][2]" is'),
    (SEMEVAL + SEMEVAL.replace("</e2>", ""), "line 5: '1\\t\"<e1>São"),
    (SEMEVAL + SEMEVAL.replace("Brazil", ""), "line 5: mention [16, 16] is empty"),
    (SEMEVAL.replace("e1,e2", "e1,e1"), "line 2: 'in(e1,e1)' is not a label"),
    (SEMEVAL.replace("in(e1,e2)", "") * 2, "line 1: this sentence has no label"),
    (PUBTATOR.replace("16\t22", "15\t21"), "line 4: mention [15, 21] covers ' Brazi', but"),
    (PUBTATOR.replace("Q155\tNo", "Q1"), "line 5: no entity has the id 'Q1'"),
    (PUBTATOR + "2\tin\tQ174\tQ155", "line 6: this line is for 2, but follows 1"),
    (PUBTATOR + "1 in Q174 Q155", "line 6: '1 in Q174 Q155' is neither a mention nor"),
    (PUBTATOR + "1\t0\t3\tSão", "line 6: this mention lacks its end or its type"),
    (array({"text": TEXT, "annotation_id": 1}), "item 1, line 2: this is Label Studio's JSON-MIN"),
    (lines({"tokens": []}), "line 1: no known format has the keys ['tokens']"),
    ("\nname,type\n", "line 2: no known format starts with 'name,type'"),
]


@pytest.mark.parametrize(("text", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_faults_are_refused_with_file_and_line(tmp_path, text, message):
    with pytest.raises(UsageError) as error:
        read(tmp_path, text)
    assert str(error.value).startswith(f"{tmp_path / 'labels'}, {message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "this file is empty"),
        (gzip.compress(PUBTATOR.encode())[:-9], "the gzip data is damaged"),
        (bytes(range(256)), "this is not text"),
        (lines({"data": {"text": TEXT}, "annotations": []}).encode(), "no document has been"),
    ],
    ids=["missing", "empty", "cut", "binary", "unlabelled"],
)
def test_unreadable_files_are_refused_with_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "labels").write_bytes(content)
    with pytest.raises(UsageError, match=f"labels: {message}"):
        read_labelled(str(tmp_path / "labels"))


def test_folder_is_read_in_order_and_other_files_are_named(tmp_path, caplog):
    nameless = lines({key: NATIVE[key] for key in ("text", "entities")})
    (tmp_path / "a").mkdir()
    files = {"b.jsonl": nameless * 2, "a/c.json": nameless, "README.md": "[Hi]", ".old": "{"}
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    assert [d.id for d in read_labelled(str(tmp_path))] == ["a/c.json:1", "b.jsonl:1", "b.jsonl:2"]
    assert "passed over (README.md): 1" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.txt", SEMEVAL, r"mixes formats \(a.jsonl is kgbuild, b.txt is semeval\)"),
        ("b.json", '{"text": ', "b.json, line 1: broken JSON"),
        ("b.jsonl", "oops\n" + lines(NATIVE), "b.jsonl, line 1: no known format"),
        ("a.jsonl", "", "a.jsonl: this file is empty"),
    ],
)
def test_folder_with_a_bad_file_is_refused(tmp_path, name, text, message):
    (tmp_path / "a.jsonl").write_bytes(lines(NATIVE).encode())
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(UsageError, match=message):
        read_labelled(str(tmp_path))


def test_reading_labels_needs_no_torch(pytestconfig):
    check = "import sys, kgbuild.labelled.formats; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=pytestconfig.rootpath)
