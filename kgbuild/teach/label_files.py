"""Labels go out to Label Studio to be checked, and come in through `--labels`."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.io import storage
from kgbuild.labelled.formats import format_of, read_labelled
from kgbuild.labelled.formats.label_studio_tasks import labelling_config, task_of
from kgbuild.ontology.terms import local_name
from kgbuild.records.analysis import Analysis
from kgbuild.teach.brief import Lesson
from kgbuild.teach.notebook import FILE, Notebook
from kgbuild.teach.settle import by_passage, restored

TASKS_FILE, CONFIG_FILE = "label-studio-tasks.json", "label-studio-config.xml"


def write_for_review(notebook: Notebook, lessons: Sequence[Lesson], types: Sequence[str]) -> None:
    """One task a passage, with those that state a fact first."""
    names = [lesson.name for lesson in lessons]
    labels = by_passage(x for x in notebook.labels if any(map(x.document.covers, names))).values()
    shown = [
        (replace(document, relations=tuple(f for f in document.relations if f[1] in names)), by)
        for by, document in labels
    ]
    tasks = [task_of(*one) for one in sorted(shown, key=lambda one: not one[0].relations)]
    used = dict.fromkeys([*types, *(e.type for document, _ in shown for e in document.entities)])
    files = {TASKS_FILE: json.dumps(tasks, indent=1), CONFIG_FILE: labelling_config(used, names)}
    for file, content in files.items() if tasks else ():
        with storage.atomic(str(notebook.folder / file)) as stream:
            stream.write(content.encode())


def read_label_files(
    paths: Sequence[str], lessons: Sequence[Lesson], notebook: Notebook
) -> dict[str, list[Analysis]]:
    """By the name that the notebook will know each file by."""
    sent = by_passage(label for label in notebook.labels if not label.by.startswith(FILE))
    files = {}
    for path in paths:
        documents = _read_labels(path, lessons)
        if format_of(path) == "label-studio":
            documents = [
                restored(d, sent[d.text].document) if d.text in sent else d for d in documents
            ]
        files[FILE + Path(path).name] = documents
    return files


def _read_labels(path: str, lessons: Sequence[Lesson]) -> list[Analysis]:
    """A predicate may be a lesson's label, its IRI or the end of its IRI."""
    names = {
        spelling.casefold(): x.name
        for x in lessons
        for spelling in (x.property.label, x.property.iri, local_name(x.property.iri))
    }

    def named(predicate: str) -> str:
        return names.get(predicate.casefold(), predicate)

    documents = [
        replace(
            document,
            relations=tuple((s, named(p), o) for s, p, o in document.relations),
            findings=tuple(replace(f, relation=named(f.relation)) for f in document.findings),
            coverage={named(p): share for p, share in document.coverage.items()},
        )
        for document in read_labelled(path)
    ]
    used = {p for d in documents for p in (*d.coverage, *(fact[1] for fact in d.relations))}
    if used - {"*"} and used.isdisjoint(names.values()):
        raise UsageError(
            f"{path}: its predicates ({', '.join(sorted(used - {'*'})[:10])}) are none of those to "
            f"teach ({', '.join(x.property.label for x in lessons)}).\nUse the same names in both."
        )
    # "*" must not come to stand for relations that are taught later.
    return [replace(d, coverage={x.name: d.covers(x.name) for x in lessons}) for d in documents]
