"""Label Studio's JSON export: tasks whose annotations hold labelled regions and relations."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, Field, StrictInt

from kgbuild.labelled.formats.checks import (
    Fault,
    Id,
    Ids,
    Name,
    Notes,
    at,
    checked_span,
    parse,
    short,
)
from kgbuild.labelled.formats.files import File
from kgbuild.labelled.formats.linked import Marked, link
from kgbuild.labelled.formats.offsets import Counting, counting_of, is_wide
from kgbuild.records.analysis import Analysis

UNNAMED = "related to"  # the predicate of a project that defines no relation labels
_EXPORT = 'Export the project as "JSON": each task then has "data" and "annotations".'
_REGION = 'A region has a "value" like {"start": 0, "end": 7, "text": "...", "labels": ["Drug"]}.'
_RELATION = 'A relation has "from_id", "to_id", "direction" (right, left or bi) and "labels".'
_ADDRESS = re.compile(r"(?:[a-z][a-z0-9-]*://|/data/)\S+")


class _Annotation(BaseModel):
    result: list[dict[str, Any]]
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


class _Task(BaseModel):
    id: Id | None = None
    data: dict[str, Any]
    annotations: list[_Annotation] = Field(
        validation_alias=AliasChoices("annotations", "completions")  # the name before 1.0
    )


class _Value(BaseModel):
    start: StrictInt
    end: StrictInt
    text: str | None = None
    labels: Annotated[list[Name], Field(min_length=1)]

    @property
    def words(self) -> str | None:
        """Label Studio may quote a line end as a backslash and an "n"."""
        return self.text and self.text.replace("\\n", "\n")


class _Region(BaseModel):
    id: Id | None = None  # imported regions that no relation names may have none
    to_name: str = ""
    value: _Value


class _Relation(BaseModel):
    from_id: Id
    to_id: Id
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[Name] | None = None


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    tasks = []
    for item in file.items():
        with at(item.where):
            task = parse(_Task, item.value, _EXPORT)
        if annotation := _chosen(task, notes):
            where = item.where if task.id is None else f"{item.where} (task {task.id})"
            with at(where):
                tasks.append((where, task.id or item.name, task.data, *_results(annotation, notes)))
    named = any(relation.labels for *_, relations in tasks for relation in relations)
    for where, name, data, regions, relations in tasks:
        with at(where):
            counting = _text(data, regions)
            mentions = _mentions(regions, counting, notes)
            links = [x for relation in relations for x in _links(relation, mentions, named, notes)]
        yield link(name, counting.text, mentions, links, notes)


def _chosen(task: _Task, notes: Notes) -> _Annotation | None:
    """The ground truth, or else the latest. A task with neither is unlabelled, not a negative."""
    done = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    notes["skipped or unlabelled tasks, left out"] += not done
    notes["tasks with several annotations, read by the ground truth or latest"] += len(done) > 1
    return max(reversed(done), key=lambda a: (a.ground_truth, a.updated_at or ""), default=None)


def _results(annotation: _Annotation, notes: Notes) -> tuple[list[_Region], list[_Relation]]:
    regions, relations = [], []
    for result in annotation.result:
        kind = result.get("type")
        if kind == "labels":
            regions.append(parse(_Region, result, _REGION))
        elif kind == "relation":
            relations.append(parse(_Relation, result, _RELATION))
        elif not isinstance(kind, str) or kind.endswith("labels"):
            raise Fault(
                f'a result has the "type" {short(kind)}.\n'
                'Regions must be of type "labels", which <Labels> on a <Text> tag gives.'
            )
        else:
            notes[f'results of type "{kind}", not used'] += 1
    return regions, relations


def _text(data: dict[str, Any], regions: list[_Region]) -> Counting:
    """An export does not say which field was shown, so take the one that the regions quote."""
    tags = {region.to_name for region in regions} - {""}
    if len(tags) > 1:
        raise Fault(f"regions lie in {len(tags)} texts.\nLabel one <Text> tag a task.")
    values = [region.value for region in regions]
    quotations = [([(value.start, value.end)], value.words) for value in values if value.words]
    texts = {k: counting_of(text, quotations) for k, text in data.items() if isinstance(text, str)}
    if not texts:
        raise Fault(f'"data" holds no text.\n{_EXPORT}')

    def rank(key: str) -> tuple[int, ...]:
        prose = not _ADDRESS.fullmatch(data[key])
        return texts[key].fits(quotations), key in tags, key == "text", prose, len(data[key])

    key = max(texts, key=rank)
    if _ADDRESS.fullmatch(data[key]):
        raise Fault(
            f'"data.{key}" is an address, {short(data[key])}.\nPut the text itself in its place.'
        )
    return texts[key]


def _mentions(regions: list[_Region], counting: Counting, notes: Notes) -> Ids[Marked]:
    text = counting.text
    mentions = Ids[Marked]()
    for number, region in enumerate(regions, 1):
        value, key = region.value, region.id or f"#{number}"
        if value.text is None and any(map(is_wide, text[: value.end])):
            raise Fault(
                f"region {key} follows an emoji or another character that Label Studio may count"
                ' as two, and quotes no "text" that would settle it.\n'
                'Add its words as "text"; saveTextResult="yes" on the <Text> tag keeps them.'
            )
        span = counting.span((value.start, value.end))
        words = text[slice(*span)]
        is_verbatim = value.text and value.text.split() == words.split()  # it may be "C:\new"
        quoted = value.text if is_verbatim else value.words
        mention = Marked(checked_span(text, span, quoted), value.labels[0], words)
        # A second <Labels> tag repeats the region, id and all, with its own label.
        repeat = key in mentions and mentions[key].span == mention.span
        notes["further labels of a region, not used"] += len(value.labels) - (not repeat)
        if not repeat:
            mentions.add(key, mention)
    return mentions


def _links(
    relation: _Relation, mentions: Ids[Marked], named: bool, notes: Notes
) -> Iterator[tuple[str, str, str]]:
    start, end = mentions[relation.from_id], mentions[relation.to_id]
    if not relation.labels and named:
        raise Fault(
            f"the relation from {short(start.words)} to {short(end.words)} has no label, though"
            " others have.\nGive it one in the Relations panel, or delete it, and export again."
        )
    notes[f'relations without a label, read as "{UNNAMED}"'] += not relation.labels
    for label in relation.labels or [UNNAMED]:
        if relation.direction != "left":
            yield relation.from_id, label, relation.to_id
        if relation.direction != "right":
            yield relation.to_id, label, relation.from_id
