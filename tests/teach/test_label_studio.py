"""Labels go to Label Studio and come back."""

import json
from dataclasses import replace

import pytest
from lxml import etree

from kgbuild.models.folder import open_model
from kgbuild.records.analysis import Analysis, Entity, Finding, SpellWords
from kgbuild.teach.label_files import CONFIG_FILE, TASKS_FILE, read_label_files, write_for_review
from kgbuild.teach.llm.course import settled
from kgbuild.teach.llm.syllabus import read_syllabus
from kgbuild.teach.notebook import USER, Label, Notebook

NAME = 'audit & "review"'
TEXT = "😀 Kerrow Mills sued Orlin. Since 2001, Pell audits it, and Kerrow is glad."
ENTITIES = (
    Entity("Organization", ((2, 14), (59, 65)), references=((51, 53),)),
    Entity("Organization", ((20, 25),)),
    Entity("Organization", ((39, 43),)),
)
SINCE = Finding(0, NAME, 2, (33, 50), (SpellWords(start=(33, 37)),))
TAUGHT = Analysis("a", TEXT, ENTITIES, ((0, NAME, 2), (1, NAME, 2)), {NAME: 1.0}, findings=(SINCE,))


@pytest.fixture
def syllabus(tmp_path):
    (tmp_path / "brief.toml").write_text(f"[relations.'{NAME}']\ndescription = 'its auditor'")
    return read_syllabus(str(tmp_path / "brief.toml"), open_model())


@pytest.fixture
def notebook(tmp_path, syllabus):
    notebook = Notebook(tmp_path / "model")
    notebook.open(tmp_path / "origin")
    notebook.replace("model:big", [Analysis("b", "Nothing.", coverage={NAME: 1.0}), TAUGHT])
    write_for_review(notebook, list(syllabus.lessons.values()), list(syllabus.kinds))
    return notebook


def checked(notebook, syllabus, keep):
    """As Label Studio exports a project in which only the first task was submitted."""
    tasks = json.loads((notebook.folder / TASKS_FILE).read_bytes())
    results = list(filter(keep, tasks[0]["predictions"][0]["result"]))
    export = [
        task | {"id": n, "annotations": [{"result": results}] * (n == 0)}
        for n, task in enumerate(tasks)
    ]
    (path := notebook.folder.with_name("export.json")).write_text(json.dumps(export))
    [(name, documents)] = read_label_files(
        [str(path)], list(syllabus.lessons.values()), notebook
    ).items()
    notebook.replace(name, documents)
    return documents


def test_a_task_that_is_submitted_unchanged_comes_back_whole(notebook, syllabus):
    [document] = checked(notebook, syllabus, lambda result: True)
    assert replace(document, relations=tuple(sorted(document.relations))) == TAUGHT
    config = etree.parse(notebook.folder / CONFIG_FILE)
    assert config.xpath("//Relation/@value") == [NAME]
    assert "Organization" in config.xpath("//Label/@value")


def test_a_correction_wins_over_the_teacher_even_if_it_labels_again(notebook, syllabus):
    checked(notebook, syllabus, lambda result: result.get("from_id") != "m20-25")
    notebook.replace("model:big", [TAUGHT])
    [document] = settled(notebook.labels, "model:big", syllabus)
    assert (document.relations, document.findings) == (((0, NAME, 2),), (SINCE,))
    assert not notebook.labels[0].document.covers("a relation that is taught later")


def test_an_answer_of_the_user_corrects_one_pair_of_the_teacher(notebook, syllabus):
    turned = Analysis("a", TEXT, ENTITIES[1:], ((1, NAME, 0),), {NAME: 1.0}, frozenset({(0, 1)}))
    notebook.add(Label(USER, turned))
    facts = [document.relations for document in settled(notebook.labels, "model:big", syllabus)]
    assert facts == [(), ((0, NAME, 2), (2, NAME, 1))]
