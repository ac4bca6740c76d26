"""The questions that a graph file answers, each with one JSON object."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

from kgbuild.targets.questions.days import as_on, checked_day
from kgbuild.targets.questions.graph_file import GraphFile, Json
from kgbuild.targets.questions.names import Names, relations_meant
from kgbuild.targets.questions.paths import LONGEST, Route, routes

PATHS = 20  # by default
_SUGGESTIONS = 8


@dataclass
class _Question:
    """`relations` is None for all of them."""

    day: str | None
    relations: list[str] | None = None
    entities: list[Json] = field(default_factory=list)
    suggestions: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def answer(self, kind: str, found: list[Json], limit: int | None) -> Json:
        """`found` has one more than the limit, where there is one more."""
        about = {"entities": self.entities, "suggestions": self.suggestions, "notes": self.notes}
        return about | {kind: found[:limit], "more": len(found) > len(found[:limit])}


class Answers:
    def __init__(self, graph: GraphFile) -> None:
        self._graph, self._names = graph, Names(graph)

    def search(self, name: str, limit: int) -> Json:
        found = [entity._asdict() for entity in self._names.search(name, limit + 1)]
        return {"entities": found[:limit], "more": len(found) > limit}

    def facts(
        self,
        name: str | None,
        relations: Sequence[str] = (),
        day: str | None = None,
        limit: int | None = None,
        skip: int = 0,
        other: str | None = None,
    ) -> Json:
        """Of one entity, or with no name of all. `other` keeps those that it has with another."""
        question = self._question(relations, day)
        ends = [self._meant(question, one) for one in (name, other) if one is not None]
        facts = self._facts(question, ends)
        return question.answer(
            "facts", list(islice(facts, skip, limit and skip + limit + 1)), limit
        )

    def paths(
        self,
        name: str,
        other: str,
        relations: Sequence[str] = (),
        day: str | None = None,
        limit: int = PATHS,
    ) -> Json:
        """Those of one or two facts, or else the shortest that there are."""
        question = self._question(relations, day)
        starts, ends = self._meant(question, name), self._meant(question, other)
        found: list[Json] = []
        lengths = routes(self._graph, starts, ends, question.relations) if starts and ends else ()
        for length, some in enumerate(lengths, 1):
            found += self._walked(question, some if question.day else some[: limit + 1])
            if found and length >= 2:
                break
        if starts and ends and not found:
            question.notes.append(f"No path of up to {LONGEST} facts joins the two.")
        return question.answer("paths", found, limit)

    def schema(self) -> Json:
        rows = self._graph.rows(
            """SELECT predicate, predicate_label, count(*), mode(subject_type), mode(object_type)
            FROM facts GROUP BY ALL ORDER BY 3 DESC, 1"""
        )
        keys = "iri", "label", "facts", "usual_subject", "usual_object"
        types = self._graph.rows(
            """SELECT type, count(*) FROM (SELECT subject, subject_type AS type FROM facts UNION
            SELECT object, object_type FROM facts WHERE object IS NOT NULL) GROUP BY 1 ORDER BY 1"""
        )
        return {"relations": [dict(zip(keys, r, strict=True)) for r in rows], "types": dict(types)}

    def _question(self, relations: Sequence[str], day: str | None) -> _Question:
        question = _Question(None if day is None else checked_day(day))
        if relations:
            question.relations, question.notes = relations_meant(self._graph, relations)
        return question

    def _meant(self, question: _Question, name: str) -> list[str]:
        entities = self._names.meant(name)
        question.entities += (entity._asdict() for entity in entities)
        if not entities:
            question.notes.append(f'No entity is called "{name}".')
            question.suggestions += (e._asdict() for e in self._names.search(name, _SUGGESTIONS))
        return [entity.iri for entity in entities]

    def _facts(
        self, question: _Question, ends: Sequence[Sequence[str]], both: bool = False
    ) -> Iterator[Json]:
        """Each fact has an end in each of `ends`, or with `both` has its two ends there."""
        if not all(ends) or question.relations == []:
            return
        tests, values = ["true"], list[str]()
        for iris in ends:
            among = f"IN ({', '.join('?' * len(iris))})"
            tests.append(f"(subject {among} {'AND' if both else 'OR'} object {among})")
            values += [*iris, *iris]
        if question.relations:
            tests.append(f"predicate IN ({', '.join('?' * len(question.relations))})")
            values += question.relations
        facts = self._graph.facts(" AND ".join(tests), *values)
        yield from filter(None, (as_on(f, question.day) if question.day else f for f in facts))

    def _walked(self, question: _Question, some: Sequence[Route]) -> Iterator[Json]:
        """The routes that have a fact for each step, with those facts."""
        between, nodes = defaultdict(list), dict[str, Json]()
        for fact in self._facts(question, [sorted({n for route in some for n in route})], True):
            ends = {fact[end]["iri"]: fact[end] for end in ("subject", "object")}
            between[frozenset(ends)].append(fact)
            nodes |= ends
        for route in some:
            steps = [between[frozenset(step)] for step in pairwise(route)]
            if all(steps):
                facts = [fact for step in steps for fact in step]
                yield {"entities": [nodes[iri] for iri in route], "facts": facts}


def most_telling(fact: Json, count: int) -> list[Json]:
    """The evidence that gives the most of the fact's dates and sums; with a count of 0, all."""

    def values(spells: Sequence[Json]) -> set[str]:
        keys = "start", "end", "date", "amount"
        return {f"{key} {spell[key]}" for spell in spells for key in keys if key in spell}

    shown = values(fact["qualifiers"])
    ranked = sorted(fact["evidence"], key=lambda e: -len(shown & values(e.get("qualifiers", ()))))
    return ranked[: count or None]
