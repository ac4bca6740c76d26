"""`kgbuild teach`: check everything, choose and read passages, learn from teachers, write."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from threadpoolctl import threadpool_limits

from kgbuild.corpus.listing import resolve_corpora
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.extract.stages import Setup, Stages
from kgbuild.io.progress import log
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.sources import check_sources
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.models.folder import Model, open_model
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import LITERAL_KINDS
from kgbuild.teach.brief import read_brief
from kgbuild.teach.choose import Shortlist, passages_of
from kgbuild.teach.export import write_model
from kgbuild.teach.label_files import read_label_files, write_for_review
from kgbuild.teach.llm.job import teach_by_llm
from kgbuild.teach.notebook import EXAMPLE, GRAPH, Label, Notebook
from kgbuild.teach.pool import Pool
from kgbuild.teach.reader import Reader
from kgbuild.teach.report import Outcome, outcome_of
from kgbuild.teach.settings import TeachSettings
from kgbuild.teach.student import Student
from kgbuild.teach.teachers import Teacher
from kgbuild.teach.teachers.graph import GraphTeacher
from kgbuild.teach.teachers.user import Answer, Question, UserTeacher
from kgbuild.train.destination import checked_destination

_SURROUNDING = 64  # passages to set short ones among
_UNSURE = 20  # sentences of each lesson that tell which passages to go back for


def teach(
    settings: TeachSettings, ask: Callable[[Question], Answer] | None = None
) -> list[Outcome]:
    """Writes the model if any relation is learnt. With no `ask`, there are no questions."""
    if settings.llm or settings.llm_model:
        return teach_by_llm(settings)
    out, corpora = checked_destination(settings.out), resolve_corpora(settings.corpus)
    notebook, model = Notebook(out), _teachable(settings.origin)
    setup = Setup(model, gate=False, device=choose_device(settings.device), threads=usable_cores())
    stages = Stages(setup)
    lessons = read_brief(settings.ontology, model, stages.detect).lessons
    files = read_label_files(settings.labels, lessons, notebook)
    check_sources(settings.kg)
    if not (settings.kg or files or notebook.labels or any(x.examples for x in lessons)):
        raise UsageError(
            f"{settings.ontology}: no relation has an example, so there is nothing to start from.\n"
            "Write three sentences for each, or give --kg or --labels."
        )

    notebook.open(model.folder)
    for name, documents in files.items():
        notebook.replace(name, documents)
    graph, is_wanted = None, None
    if settings.kg:
        index = build_index(settings.kg, notebook.folder / "indexes", DEFAULT_BASE)
        graph = GraphTeacher(KnowledgeIndex(index), lessons)
        is_wanted = graph.is_wanted
        notebook.replace(GRAPH, [])
    ours = [settings.ontology, settings.out, str(notebook.folder), *settings.kg, *settings.labels]
    excluded = [place for place in ours if place not in settings.corpus]
    passages = passages_of(corpora, settings, excluded, model.reads_context)
    shortlist = Shortlist(passages, lessons, model.kinds, settings.passages, is_wanted)
    values = any(model.kinds[o] in LITERAL_KINDS for x in lessons for _, o in x.type_pairs)
    reader = partial(Reader, stages, setup, notebook.folder / "readings.sqlite", values)
    student = Student(lessons, _first_pool(shortlist, reader, model), model)

    with threadpool_limits(1, "blas"):  # the matrices are small, and the results then repeat
        student.learn([Label(EXAMPLE, example) for x in lessons for example in x.examples])
        student.learn(notebook.labels)
        if graph:
            _learn_from(graph, student, notebook)
        _go_back(shortlist, student)
        if ask:
            _learn_from(UserTeacher(ask, settings.questions, notebook.labels), student, notebook)
        write_for_review(notebook, lessons, list(model.kinds))
        outcomes = [outcome_of(student, lesson) for lesson in lessons]
        if not all(outcome.problem for outcome in outcomes):
            write_model(model, student, outcomes, out)
    return outcomes


def _teachable(origin: str) -> Model:
    model = open_model(origin)
    if model.architecture.head != "redn" or not model.finds_entities:
        raise UsageError(
            f"{origin}: only a REDN model that finds its own entities can be taught.\n"
            "Leave out --from, or train the model with --head redn and an entity tagger."
        )
    return model


def _first_pool(shortlist: Shortlist, reader: Callable[..., Reader], model: Model) -> Pool:
    if not shortlist.total:
        raise KgbuildError("The corpus holds no text to learn from.\nCheck its path.")
    likest, random = shortlist.likest(), shortlist.random()
    pool = Pool(reader((random + likest)[:_SURROUNDING]), list(model.kinds))
    log.info(
        "Reading %d of the corpus's %s passages.", len(likest + random), f"{shortlist.total:,}"
    )
    pool.add(likest, stands_for=1)
    pool.add(random, stands_for=max((shortlist.total - len(likest)) / max(len(random), 1), 1))
    if not len(pool):
        raise KgbuildError(
            "No sentence that was read has two names in it.\nCheck the corpus, or raise --passages."
        )
    return pool


def _go_back(shortlist: Shortlist, student: Student) -> None:
    """For more passages like those that the student is unsure of."""
    pool = student.pool
    unsure = [list(map(pool.sentence, islice(student.unsure(x), _UNSURE))) for x in student.lessons]
    if more := shortlist.like(unsure):
        log.info("Reading %d more, like those that the model is unsure of.", len(more))
        pool.add(more, stands_for=1)
        student.learn([])


def _learn_from(teacher: Teacher, student: Student, notebook: Notebook) -> None:
    for document in teacher.label(student):
        notebook.add(label := Label(teacher.name, document))
        student.learn([label])
