"""Checks everything before a token is sent, has passages labelled, and fine-tunes on them."""

import importlib.util
from collections.abc import Iterator, Sequence

from kgbuild.corpus.listing import resolve_corpora
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.extract.stages import Setup, Stages
from kgbuild.io.progress import log
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.sources import check_sources
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.models.folder import open_model
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import Analysis
from kgbuild.teach.choose import Shortlist, passages_of
from kgbuild.teach.label_files import read_label_files, write_for_review
from kgbuild.teach.llm.course import settled
from kgbuild.teach.llm.endpoint import Endpoint
from kgbuild.teach.llm.syllabus import Syllabus, read_syllabus
from kgbuild.teach.notebook import Notebook
from kgbuild.teach.report import Outcome
from kgbuild.teach.settings import TeachSettings
from kgbuild.teach.teachers.graph import GraphTeacher
from kgbuild.teach.teachers.llm import LlmTeacher
from kgbuild.train.destination import checked_destination
from kgbuild.train.inheritance import inherited_settings

PASSAGES = 500  # by default: about a third of a million tokens
_FEWEST = 20  # going back looks for passages like this many, of each relation


def teach_by_llm(settings: TeachSettings) -> list[Outcome]:
    _check(settings)
    endpoint = Endpoint(str(settings.llm), str(settings.llm_model))
    out, old = checked_destination(settings.out), open_model(settings.origin)
    if not old.finds_entities:
        raise UsageError(f"{settings.origin}: this model finds no entities.\nLeave out --from.")
    inherited_settings(settings.train, old)
    notebook, syllabus = Notebook(out), read_syllabus(settings.ontology, old)
    lessons = list(syllabus.lessons.values())
    files = read_label_files(settings.labels, lessons, notebook)
    shortlist = _shortlist(settings, syllabus, notebook)
    for name, documents in files.items():
        notebook.replace(name, documents)

    stages = Stages(Setup(old, device=choose_device(settings.device), threads=usable_cores()))
    teacher = LlmTeacher(endpoint, syllabus, stages.detect, notebook.folder / "answers")
    first = shortlist.likest() + shortlist.random()
    teacher.announce(first, later=min(_budget(settings), shortlist.total) - len(first))
    documents = list(teacher.label(first))
    documents += teacher.label(shortlist.like([_stating(x.name, documents) for x in lessons]))
    notebook.replace(teacher.name, documents)
    write_for_review(notebook, lessons, list(syllabus.kinds))
    for line in _account(teacher, endpoint, syllabus, documents):
        log.info("%s", line)

    from kgbuild.teach.llm.fine_tuning import fine_tune  # which imports torch

    course = settled(notebook.labels, teacher.name, syllabus)
    return fine_tune(course, syllabus, settings, notebook.folder, out)


def _check(settings: TeachSettings) -> None:
    if not (settings.llm and settings.llm_model):
        raise UsageError(
            "--llm and --llm-model go together.\nGive the endpoint's address and the name of one "
            "of its models, as in --llm http://localhost:11434/v1 --llm-model llama3.3."
        )
    if settings.questions and "questions" in settings.model_fields_set:
        raise UsageError(
            "--llm asks you no questions.\nLeave out --questions. Answers that you gave in an "
            "earlier run with the same --out still count."
        )
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "accelerate"))):
        raise UsageError("--llm fine-tunes a model, with torch.\nInstall kgbuild's `train` extra.")
    check_sources(settings.kg)


def _budget(settings: TeachSettings) -> int:
    return settings.passages if "passages" in settings.model_fields_set else PASSAGES


def _shortlist(settings: TeachSettings, syllabus: Syllabus, notebook: Notebook) -> Shortlist:
    """An input graph only helps to choose: passages with a pair that it relates come first."""
    corpora, lessons = resolve_corpora(settings.corpus), list(syllabus.lessons.values())
    notebook.open(syllabus.old.folder)
    is_wanted = None
    if settings.kg:
        index = build_index(settings.kg, notebook.folder / "indexes", DEFAULT_BASE)
        is_wanted = GraphTeacher(KnowledgeIndex(index), lessons).is_wanted
    ours = [settings.ontology, settings.out, str(notebook.folder), *settings.kg, *settings.labels]
    excluded = [place for place in ours if place not in settings.corpus]
    passages = passages_of(corpora, settings, excluded, syllabus.old.reads_context)
    shortlist = Shortlist(passages, lessons, syllabus.kinds, _budget(settings), is_wanted)
    if not shortlist.total:
        raise KgbuildError("The corpus holds no text to learn from.\nCheck its path.")
    return shortlist


def _stating(relation: str, documents: Sequence[Analysis]) -> list[str]:
    return [d.text for d in documents if any(f[1] == relation for f in d.relations)][:_FEWEST]


def _account(
    teacher: LlmTeacher, endpoint: Endpoint, syllabus: Syllabus, documents: Sequence[Analysis]
) -> Iterator[str]:
    used = f" This run used {endpoint.tokens:,} tokens." * bool(endpoint.tokens)
    yield f"{endpoint.model} labelled {len(documents):,} passages.{used}"
    yield from (f"Left out {count:,} {reason}." for reason, count in (+teacher.counts).items())
    found = {entity.type for document in documents for entity in document.entities}
    for name in (name for name in syllabus.new_types if name not in found):
        yield f"{name}: NOT LEARNT. The teacher found no entity of this type."
