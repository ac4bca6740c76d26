"""Links by an id, such as a CIK in the record or a ticker after a name."""

from collections.abc import Mapping, Sequence

from kgbuild.english.aliases import bare
from kgbuild.english.legal_forms import legal_form
from kgbuild.english.registers import OF_COMPANIES, REGISTERS, Code, codes_after, codes_in
from kgbuild.english.spelling import is_common
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.namesakes import Candidate
from kgbuild.records.analysis import Entity

Candidates = Sequence[Candidate]


def narrowed(
    index: KnowledgeIndex,
    text: str,
    entities: Sequence[Entity],
    by_name: Sequence[Candidates],
    given: Mapping[int, Sequence[tuple[str, str]]],
) -> list[Candidates]:
    """Each entity's candidates, as ids leave them. `given` has the record's, by entity."""
    found, coded = list(by_name), []
    for number, entity in enumerate(entities):
        own = [Code(*code) for code in given.get(number, ())]
        own.sort(key=lambda code: REGISTERS.index(code.register))
        written = _written(text, entity)
        if own or written:
            found[number] = _by_codes(index, entity, own, written, by_name[number])
            coded.append(number)
    for number, entity in enumerate(entities if coded else ()):
        if number not in coded and entity.kind in ("organisation", "other"):
            same = [n for n in coded if _is_same_name(entity.label, entities[n].label)]
            found[number] = found[same[0]] if len(same) == 1 else found[number]
    return found


def _written(text: str, entity: Entity) -> list[Code]:
    """In "Orvane of Oslo (OSE: ORV)", the ticker is not the city's."""
    spans = entity.mentions if entity.kind != "place" and entity.value is None else ()
    return [code for _, end in spans for code in codes_after(text, end)]


def _by_codes(
    index: KnowledgeIndex,
    entity: Entity,
    given: list[Code],
    written: list[Code],
    by_name: Candidates,
) -> Candidates:
    codes = given + written
    lifelong = {code for code in codes if code.is_for_life}

    def is_another(node: int) -> bool:
        held = index.codes(node)
        registers = {code.register for code in held} - {code.register for code in held & lifelong}
        return any(code.register in registers for code in lifelong)

    named = {candidate.node for candidate in by_name}
    # A text may put an owner's ticker after a brand that has a node of its own.
    is_a_brand = any(not c.doubtful and not index.codes(c.node) for c in by_name)
    for code in codes:
        nodes = set(index.bearing(code))
        if code not in lifelong:
            nodes = {node for node in nodes if not is_another(node)}
        if _may_be_an_employers(entity, code) or (is_a_brand and code not in given):
            nodes = {node for node in nodes if node in named or _is_alike(index, entity, node)}
        if not nodes and ":" in code.value:  # a graph seldom says which exchange it means
            anywhere = index.bearing(code._replace(value=code.value.partition(":")[2]))
            nodes = {node for node in anywhere if node in named or _is_alike(index, entity, node)}
        if len(nodes := nodes & named or nodes) == 1:
            return [Candidate(nodes.pop(), 0, doubtful=False)]
    return [candidate for candidate in by_name if not is_another(candidate.node)]


def _may_be_an_employers(entity: Entity, code: Code) -> bool:
    is_the_id = code in codes_in(code.register, entity.label)  # a tagger can take that for anything
    return entity.kind == "person" and code.register in OF_COMPANIES and not is_the_id


def _is_alike(index: KnowledgeIndex, entity: Entity, node: int) -> bool:
    """Whether the two names begin alike, or share a word that is not an everyday one."""
    ours, theirs = bare(entity.label).split(), bare(index.label(node)).split()
    return ours[:1] == theirs[:1] or not all(map(is_common, set(ours) & set(theirs)))


def _is_same_name(one: str, other: str) -> bool:
    return bare(one) == bare(other) and len({legal_form(one), legal_form(other)} - {""}) < 2
