"""`kgbuild run`: check everything, read, score, merge, write."""

import json
import time
import uuid
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from kgbuild.corpus.field_names import absent_fields
from kgbuild.corpus.listing import Corpus, resolve_corpora
from kgbuild.corpus.settings import ReadSettings
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.io import storage
from kgbuild.io.outputs import WORK_ENTRIES, Kind, check_outputs
from kgbuild.io.progress import progress
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.sources import check_sources
from kgbuild.pipeline import cache
from kgbuild.pipeline.executors import Executor
from kgbuild.pipeline.history import History
from kgbuild.pipeline.ledger import Ledger
from kgbuild.pipeline.migration import migrate
from kgbuild.pipeline.output import write_graph
from kgbuild.pipeline.plan import Plan, make_plan
from kgbuild.pipeline.retention import forget_departed, record_places
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.tasks import UNCLEAR, Outcome
from kgbuild.pipeline.work import FORMAT, WorkFolder
from kgbuild.records.documents import Skipped
from kgbuild.records.summary import Summary
from kgbuild.targets.locations import FileTarget, ImportFolderTarget, Target, parse_target
from kgbuild.targets.tables.changes import ChangesFile
from kgbuild.targets.tables.entities import EntityTable

_PASSES = 4  # a pass that meets a damaged shard leaves its work to the next


def run(settings: RunSettings, config: str | None = None) -> Summary:
    started = time.monotonic()
    if not settings.corpus or not settings.out:
        raise UsageError(
            "A run needs a corpus and a target.\nTry: kgbuild run docs/ --out graph.ttl"
        )
    targets = [parse_target(location) for location in dict.fromkeys(settings.out)]
    corpora = resolve_corpora(settings.corpus)
    plan = make_plan(settings)
    check_sources(settings.kg)
    work = _check_places(settings, config, targets, corpora)
    reading = ReadSettings(**settings.model_dump(include=set(ReadSettings.model_fields)))
    ours = [*settings.out, settings.report, settings.texts, *settings.kg, settings.corrections]
    ours += [config, settings.entity_table, settings.changes, *map(work.url, WORK_ENTRIES)]
    excluded = [place for place in ours if place and place not in settings.corpus]
    ledgers = [Ledger(work, c, reading, excluded, plan.setup.model.reads_context) for c in corpora]
    for ledger in ledgers:
        if ledger.is_empty:
            raise KgbuildError(f"{ledger.corpus.identity}: holds no file to read.\nCheck the path.")

    _open(work)
    cache.tidy()
    summary = Summary(warnings=list(plan.warnings))
    with ExitStack() as stack:
        stack.enter_context(work.locked([ledger.key for ledger in ledgers]))
        record_places(work, ledgers)
        scratch = f"corpora/{ledgers[0].key}/runs/{uuid.uuid4().hex}"
        stack.callback(work.remove, scratch)
        if settings.kg and work.is_local:
            plan = plan.with_index(
                build_index(settings.kg, Path(work.url("indexes")), settings.base)
            )
        elif settings.kg:
            plan = plan.with_index(cache.cached_index(settings.kg, settings.base))
        folder = stack.enter_context(work.local_folder(scratch))
        history = History(work, [ledger.key for ledger in ledgers], plan.choices(settings), folder)
        try:
            with ExitStack() as workers:
                executor = Executor(settings, work, scratch, workers)
                _extract(executor, ledgers, plan, settings, summary)
            fields = {name for ledger in ledgers for name in ledger.fields_seen()}
            summary.warnings += absent_fields(fields, reading)
            write_graph(work, scratch, ledgers, plan, settings, targets, history, summary)
            forget_departed(work, ledgers)
        finally:
            summary.seconds = round(time.monotonic() - started, 2)
            if settings.report:
                with suppress(OSError) if not summary.targets else ExitStack():
                    _write_report(settings.report, summary)
        history.store()
    return summary


def _check_places(
    settings: RunSettings, config: str | None, targets: Sequence[Target], corpora: Sequence[Corpus]
) -> WorkFolder:
    """Before anything is written, refuse each place where writing would fail or cost a file."""
    files: list[tuple[str, Kind]] = [
        (target.location, "graph") for target in targets if isinstance(target, FileTarget)
    ]
    files += [(settings.report, "report")] if settings.report else []
    files += [(settings.texts, "texts")] if settings.texts else []
    if settings.entity_table:
        files.append((EntityTable(settings.entity_table).location, "entity table"))
    if settings.changes:
        files.append((ChangesFile(settings.changes).location, "changes"))
    inputs = [config, *settings.kg, settings.ontology, settings.corrections]
    sources = {storage.resolved(corpus.url): corpus.name for corpus in corpora}
    work = WorkFolder.check(settings.work)
    check_outputs(files, inputs, sources)
    folders = [target.location for target in targets if isinstance(target, ImportFolderTarget)]
    reserved = [*map(work.url, WORK_ENTRIES), *map(storage.resolved, folders)]
    others = [*(location for location, _ in files), *sources, *filter(None, inputs)]
    for place in [*map(storage.resolved, others), work.location]:
        if holder := next((r for r in reserved if f"{place}/".startswith(f"{r}/")), None):
            raise UsageError(
                f"{storage.shown(place)}: this run would write over {storage.shown(holder)}.\n"
                "Keep the work folder and Neo4j's import files apart from other files."
            )
    for target in targets:
        target.check()
    for location in (*folders, *(location for location, _ in files)):
        if not storage.is_remote(location):
            storage.clear_partials(storage.local_path(location).parent)
    return work


def _open(work: WorkFolder) -> None:
    found = work.format
    if found is None:
        work.mark_as_current()
    if found != FORMAT:
        work.make_private()
    if found == 1:
        migrate(work)
        work.mark_as_current()


def _extract(
    executor: Executor,
    ledgers: Sequence[Ledger],
    plan: Plan,
    settings: RunSettings,
    summary: Summary,
) -> None:
    """Bring the work folder up to date with the corpora."""
    by_key = {ledger.key: ledger for ledger in ledgers}
    fingerprint, scorer, period = plan.fingerprint, plan.scorer, plan.merging.period
    for _ in range(_PASSES):
        _read(executor, by_key)
        _check_skips(ledgers, settings.strict, summary)
        if period and not any(ledger.has_dates for ledger in ledgers):
            raise UsageError(
                "--since and --until choose documents by their date, and none has one.\n"
                "Name the field that holds it with --date-field. No target was changed."
            )
        pending = [ledger.pending(fingerprint, period) for ledger in ledgers]
        total = sum(length for some in pending for *_, length in some.values())
        if not any(pending):
            break
        texts = sum(len(ledger.contents_in(period)) for ledger in ledgers)
        chars = settings.batch_chars or executor.task_chars(total)
        tasks = [
            task
            for ledger, some in zip(ledgers, pending, strict=True)
            for task in ledger.score_tasks(some, fingerprint, plan.setup.detector, scorer, chars)
        ]
        for outcome in _shown("Extracting", executor.score(tasks, plan.setup), total):
            by_key[outcome.corpus].failed_texts |= {s.document: s for s in outcome.failures}
            summary.extracted += outcome.extracted
            _check_failures(ledgers, texts)
    else:
        raise _disturbed()
    summary.warnings += [
        f"{len(ledger.kept_earlier):,} files of {ledger.corpus.name} cannot be read now, so the "
        "graph holds them as they were last read."
        for ledger in ledgers
        if ledger.kept_earlier
    ]
    if trims := [task for ledger in ledgers for task in ledger.trim_scores()]:
        list(executor.store(trims))
        pending = [ledger.pending(fingerprint, period) for ledger in ledgers]
        if any(pending):
            raise _disturbed()


def _read(executor: Executor, ledgers: dict[str, Ledger]) -> None:
    for _ in range(2 * _PASSES):
        if trims := [task for ledger in ledgers.values() for task in ledger.trim_texts()]:
            list(executor.store(trims))
            continue
        tasks = [task for ledger in ledgers.values() for task in ledger.read_tasks()]
        if not tasks:
            return
        for outcome in _shown("Reading", executor.store(tasks), sum(task.size for task in tasks)):
            ledgers[outcome.corpus].failed_files |= {s.document: s for s in outcome.failures}
    raise _disturbed()


def _shown(title: str, outcomes: Iterable[Outcome], total: int) -> Iterable[Outcome]:
    done = 0
    with progress(title) as advance:
        advance(0)
        for outcome in outcomes:
            done += outcome.size
            advance(done / total)
            yield outcome


def _check_skips(ledgers: Sequence[Ledger], strict: bool, summary: Summary) -> None:
    skips = {ledger: ledger.skips() for ledger in ledgers}
    summary.skipped = [
        replace(skip, source=ledger.corpus.name)
        for ledger in sorted(ledgers, key=lambda ledger: ledger.corpus.name)
        for skip in skips[ledger]
    ]
    any_read = any(ledger.has_documents for ledger in ledgers)
    for ledger, own in skips.items():
        # One empty file among other corpora is a skip, as it would be within a folder.
        harmless = [skip.reason for skip in own] == ["empty"] and any_read
        if not (ledger.has_documents or harmless):
            kind = UsageError if any(skip.reason == UNCLEAR for skip in own) else KgbuildError
            listed = [skip for skip in summary.skipped if skip.source == ledger.corpus.name]
            raise kind(
                f"Nothing in {ledger.corpus.name} could be read:{_some(listed)}\n"
                "No target was changed."
            )
    if strict and summary.skipped:
        raise KgbuildError(
            f"--strict, and {len(summary.skipped):,} skipped:{_some(summary.skipped)}\n"
            "Mend or remove them, or leave out --strict. No target was changed."
        )


def _check_failures(ledgers: Sequence[Ledger], texts: int) -> None:
    """Texts that break the model are rare, so many failures show a fault of the machine.

    Many is a tenth of a large corpus, or half of a small one.
    """
    failures = [skip for ledger in ledgers for skip in ledger.failed_texts.values()]
    if len(failures) > max(2, min(texts // 2, max(10, texts // 10))):
        raise KgbuildError(
            f"{len(failures):,} of {texts:,} documents failed, which points to "
            f"the machine and not to them. The last: {failures[-1].reason}. {failures[-1].detail}\n"
            "No target was changed, and finished work is safe. Check the workers' memory and "
            "devices, and run the same command again."
        )


def _some(skips: Sequence[Skipped]) -> str:
    more = f"\n  and {len(skips) - 20:,} more, which --report lists" if len(skips) > 20 else ""
    return "".join(f"\n  {skip}" for skip in skips[:20]) + more


def _disturbed() -> KgbuildError:
    return KgbuildError(
        "The work folder keeps changing under this run: another run may be using it.\n"
        "Finished work is safe. Run the same command again when the other has ended."
    )


def _write_report(location: str, summary: Summary) -> None:
    with storage.atomic(location) as stream:
        stream.write(json.dumps(summary.to_json(), indent=1, ensure_ascii=False).encode() + b"\n")
