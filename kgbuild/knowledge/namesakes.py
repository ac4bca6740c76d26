"""Which of the nodes that bear an entity's name it is, if any."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kgbuild.english.aliases import bare, is_of_any_country, is_trade_name, other_names, plain
from kgbuild.english.gazetteer import COUNTRY_OF, KNOWN_TOWNS, REGIONS
from kgbuild.english.graph_words import PLACE
from kgbuild.english.spelling import is_symbol, key_of, keys_of, letters
from kgbuild.knowledge import doubts
from kgbuild.knowledge.index import KnowledgeIndex, Name
from kgbuild.knowledge.ties import TIE, Context, Ties
from kgbuild.records.analysis import Entity

_MARGIN = 1.0  # the lead that the best node needs over the next
_MINOR = 30  # edges
_FAME = 10  # times as many edges as every namesake, to be the one that a bare name means


class Candidate(NamedTuple):
    """A `doubtful` one needs a tie to an entity nearby. For a `national` one, it is enough that
    the document is mainly about its country. If it `needs_company`, lying in the same country as
    an entity nearby will do.
    """

    node: int
    score: float
    doubtful: bool
    national: bool = False
    needs_company: bool = False


class Namesakes:
    def __init__(self, index: KnowledgeIndex) -> None:
        self._index = index
        self.ties = Ties(index)

    def bearers(self, name: str, kind: str = "other") -> list[Name]:
        """The graph's names that this one can be. An exact symbol shuts out other cases."""
        found = next(filter(None, map(self._index.names, keys_of(name))), ())
        if not found and self._index.probe(key_of(name))[0]:
            return []  # too many share it
        spelt = letters(name)
        exact = [n for n in found if letters(n.spelling) == spelt]
        if exact and any(is_symbol(n.spelling) for n in found):
            return exact
        return [n for n in found if not is_symbol(n.spelling)] or self._respelt(name, kind)

    def candidates(self, entity: Entity) -> list[Candidate]:
        """The nodes that fit the entity's names, type and qualifier."""
        if entity.within and (found := self._by_name(entity, f"{entity.label}, {entity.within}")):
            return found
        found = next(filter(None, self._by_each_name(entity)), [])
        if entity.within:
            return self._qualified(found, entity.within)
        return self._as_readers_take_it(entity, found) if self._index.is_encyclopedia else found

    def choose(self, candidates: Sequence[Candidate], context: Context) -> int | None:
        degrees = sorted(map(self._degree, candidates))
        famous = _FAME * (degrees[-2] + 1) if len(degrees) > 1 else 0
        telling = self.ties.without_hubs(context) if self._index.is_encyclopedia else context
        scored = []
        for node, score, doubtful, national, needs_company in candidates:
            at_home = national and context.country in self.ties.countries(node)
            support = self.ties.support(node, telling if doubtful else context)
            stands = at_home or support >= (TIE if doubtful else _MARGIN * needs_company)
            score += support + TIE * at_home
            scored.append((score + (self._index.profile(node).degree >= famous), stands, node))
        scored.sort(key=lambda row: -row[0])
        score, stands, best = scored[0]
        return best if stands and all(score - row[0] >= _MARGIN for row in scored[1:]) else None

    def _degree(self, candidate: Candidate) -> int:
        return self._index.profile(candidate.node).degree

    def _respelt(self, name: str, kind: str) -> list[Name]:
        """Those that differ in accents or punctuation, or a company's in wording or legal form."""
        key = bare(name)
        found = [*self._index.names(key_of(key)), *self._index.names(key, "bare")]
        if name.islower():  # "luan" is not the city of Lu'an
            found = [
                n
                for n in found
                if n.spelling[1:].islower() and self._index.profile(n.node).kind is None
            ]
        if kind != "organisation":
            found = [n for n in found if plain(n.spelling) == plain(name)]
        words = name.replace(",", " ").split()  # "IBM Corp." holds the symbol IBM
        found = [n for n in found if not is_symbol(n.spelling) or n.spelling in words[:1]]
        return [
            n for n in found if not is_symbol(name) or name in n.spelling.replace(",", " ").split()
        ]

    def _by_each_name(self, entity: Entity) -> Iterator[list[Candidate]]:
        """By its label, by its other names in the text, and by those that readers know."""
        yield self._by_name(entity, entity.label)
        words = set(key_of(entity.label).split())
        for name in entity.names:
            is_short = set(key_of(name).split()) <= words
            if entity.kind == "organisation" and is_trade_name(name, entity.label):
                yield self._by_name(entity, name)
            elif not is_short or (entity.kind == "person" and " " in name):
                # Any other part of a longer name, such as a surname, identifies nothing.
                found = self._by_name(entity, name)
                yield found if " " in name else [c._replace(doubtful=True) for c in found]
        for name in other_names(entity.label, entity.kind):
            yield self._by_name(entity, name)

    def _by_name(self, entity: Entity, written: str) -> list[Candidate]:
        best: dict[int, Candidate] = {}
        is_encyclopedia = self._index.is_encyclopedia
        for name in self.bearers(written, entity.kind):
            profile = self._index.profile(name.node)
            fit = doubts.type_fit(entity.type, profile)
            if fit is None or (
                is_encyclopedia and doubts.is_stray(entity.type, written, name, profile)
            ):
                continue
            doubtful = fit < 0 or doubts.is_doubtful(
                written, name, profile, self._index.capitals_matter
            )
            if is_encyclopedia and not profile.is_term:
                doubtful = doubtful or doubts.may_be_a_namesake(entity.type, written, name, profile)
            candidate = Candidate(name.node, fit + 0.5 * name.is_label - doubtful, doubtful)
            if name.node not in best or candidate.score > best[name.node].score:
                best[name.node] = candidate
        return list(best.values())

    def _as_readers_take_it(self, entity: Entity, found: list[Candidate]) -> list[Candidate]:
        """Many countries have a "National Assembly", and many a Columbus, but Boston is known."""
        label = entity.label
        if entity.kind == "organisation" and is_of_any_country(label):
            is_known = len(found) == 1 and self._degree(found[0]) >= doubts.WELL_KNOWN
            return found if is_known else [c._replace(doubtful=True, national=True) for c in found]
        if len(found) == 1 and self._is_minor_place(label, found[0]):
            return [found[0]._replace(needs_company=True)]
        if entity.kind != "place" or label in REGIONS or len(found) < 2:
            return found
        if region := KNOWN_TOWNS.get(label):
            towns = [c for c in found if self._index.profile(c.node).kind == PLACE]
            known = self._inside(towns, region) or self._inside(towns, COUNTRY_OF[region])
        elif " " in label:
            return found
        else:
            known = [c for c in found if self._degree(c) >= doubts.FAMOUS]
        nodes = {c.node for c in known}
        others = [c._replace(doubtful=True) for c in found if c.node not in nodes]
        return [c._replace(score=c.score + _MARGIN) for c in known] + others

    def _is_minor_place(self, name: str, candidate: Candidate) -> bool:
        """Firms, animals and diseases bear such names too: Outokumpu, Lynx, Marburg."""
        profile = self._index.profile(candidate.node)
        is_known = " " in name or name in REGIONS or name in KNOWN_TOWNS
        return profile.kind == PLACE and profile.degree < _MINOR and not is_known

    def _qualified(self, candidates: list[Candidate], qualifier: str) -> list[Candidate]:
        """Those that lie in the named place; failing that, those that the graph puts nowhere."""
        inside = self._inside(candidates, qualifier)
        if inside or len(candidates) > 1:
            return inside
        return [c for c in candidates if not any(self.ties.whereabouts(c.node))]

    def _inside(self, candidates: list[Candidate], place: str) -> list[Candidate]:
        names = [place, *other_names(place, "place")]
        nodes = {bearer.node for name in names for bearer in self.bearers(name, "place")}
        key, whereabouts = f" {key_of(place)} ", self.ties.whereabouts
        return [
            c._replace(doubtful=False)
            for c in candidates
            if nodes & whereabouts(c.node)[0] or key in whereabouts(c.node)[1]
        ]
