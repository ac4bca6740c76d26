"""A fact with its ends and evidence as rows of one table, and the records that rows become."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from kgbuild.records.facts import Evidence, Fact, Node, Predicate, Value, spells_from_json

KEY = "subject, predicate, object, datatype"
KEY_COLUMNS = "subject TEXT, predicate TEXT, object TEXT, datatype TEXT"
PAGE = "nullif(len(list_filter(pages, lambda page: page <= start)), 0) AS page"
BEST_FIRST = "ORDER BY confidence DESC, doc, subject_start, object_start, qualifiers"
# DuckDB shares its memory among all the joins and sorts of a query, and with too many it fails
# instead of spilling. So each of these is a step of its own.
FACT_STEPS = f"""
CREATE {{kind}} {{id}}_evidence AS FROM evidence {{choice}};

CREATE TABLE {{id}}_facts AS
SELECT {KEY}, object_label, confidence, support, known, conflict, qualifiers AS spells,
    first_seen, last_seen, s.label, s.type, s.type_iri, s.aliases, s.same_as,
    o.label, o.type, o.type_iri, o.aliases, o.same_as
FROM {{facts}} JOIN nodes s ON s.iri = subject
LEFT JOIN nodes o ON o.iri = if(datatype = '', object, NULL);

CREATE TABLE {{id}} AS FROM {{id}}_evidence SELECT *, row_number() OVER (
    PARTITION BY {KEY} {BEST_FIRST}
) AS rank QUALIFY {{most}} = 0 OR rank <= {{most}};

CREATE OR REPLACE TABLE {{id}} AS
SELECT {KEY}, rank, source, document, start, "end", text, subject_start, subject_end, object_start,
    object_end, confidence, {PAGE}, fields, title, date, url, subject_name, object_name,
    qualifiers
FROM {{id}} JOIN documents USING (doc);

CREATE OR REPLACE TABLE {{id}} AS FROM {{id}}_facts LEFT JOIN {{id}} USING ({KEY});
DROP TABLE {{id}}_facts; DROP {{kind}} {{id}}_evidence"""
Triples = tuple[Node, list[tuple[str, str, str]]]


def node_from(row: Sequence[Any]) -> Node:
    return Node(row[0], row[1], row[2], row[3], tuple(row[4]), tuple(row[5] or ()))


def entity_from(rows: Sequence[Any]) -> Node:
    return node_from(rows[0])


def triples_from(rows: Sequence[Any]) -> Triples:
    return entity_from(rows), [row[-3:] for row in rows if row[-1] is not None]


def fact_from(predicates: Mapping[str, Predicate], rows: Sequence[Any]) -> Fact:
    subject, predicate, end, datatype, written, confidence, support, known = rows[0][:8]
    conflict, spells, first_seen, last_seen, *ends = rows[0][8:22]
    object_ = Value(end, datatype, written) if datatype else node_from([end, *ends[5:]])
    triple = node_from([subject, *ends]), predicates[predicate], object_
    evidence = tuple(evidence_from(*row[23:]) for row in rows if row[22])
    said = evidence, spells_from_json(spells), bool(conflict)
    return Fact(*triple, confidence, support, known, *said, first_seen, last_seen)


def evidence_from(
    source: str, document: str, start: int, end: int, text: str, *rest: Any
) -> Evidence:
    confidence, page, fields, title, date, url, subject_name, object_name, spells = rest[4:]
    quoted = source, document, start, end, text, rest[:2], rest[2:4], confidence, page
    about = json.loads(fields) if fields else {}, title, date, url
    names = subject_name and tuple(subject_name), object_name and tuple(object_name)
    return Evidence(*quoted, *about, *names, spells_from_json(spells))
