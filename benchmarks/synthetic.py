"""Shards shaped like a real run's, made in SQL: people, their employers, cities and birth dates."""

from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from kgbuild.graph import shards
from kgbuild.io.digest import digest
from kgbuild.ontology.matching import Rules, match
from kgbuild.ontology.terms import local_name, read_ontology
from kgbuild.records.facts import XSD

_FACTS_A_DOCUMENT = 10
_DOCUMENTS_A_SHARD = 5_000
_CORPUS = digest("synthetic")

# Document `d` is one report of story `d // copies`, with a sentence for each of its facts. A story
# has two people. One fact in five has a date; employers and cities recur all over the corpus.
_SENTENCES = f"""
CREATE OR REPLACE TABLE sentences AS
WITH numbered AS (
    SELECT d, k, d // $copies * {_FACTS_A_DOCUMENT} + k AS fact, fact // 5 AS person,
        ['P19', 'P108', 'P551', 'P69', 'P569'][k % 5 + 1] AS relation,
        ['Place', 'Organization', 'Place', 'Organization', 'Date'][k % 5 + 1] AS type,
        (person * 7919 + k % 5) % ($facts // 20 + 5) AS other,
        (DATE '1900-01-01' + (person % 36500)::INT)::TEXT AS born
    FROM range($first, $last) AS documents(d), range({_FACTS_A_DOCUMENT}) AS places(k)
), worded AS (
    SELECT *, 'Marit Oskarsen ' || person AS subject,
        $respelt AND d % 3 = 0 AS respelt,
        CASE type WHEN 'Place' THEN if(respelt, 'Tromso ', 'Tromsø ') || other WHEN 'Date' THEN born
            ELSE 'Orvane Labs ' || other || if(respelt, ' SAS', '') END AS object,
        subject || [' was born in ', ' works for ', ' lives in ', ' studied at ', ' was born on ']
            [k % 5 + 1] AS opening,
        CASE WHEN $spells AND relation = 'P108'
            THEN '[{{"role": "Editor", "start": "' || (1900 + d % 3) || '"}}]' END AS spells,
        opening || object || ', according to "report ' || d
            || '", which the regional office published after a long review last spring.' AS text
    FROM numbered WHERE fact < $facts
)
SELECT *, coalesce(sum(length(text) + 1) OVER (
    PARTITION BY d ORDER BY k ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)::INT AS start
FROM worded"""

_TEXTS = f"""
SELECT '{_CORPUS}' AS corpus, printf('reports/%08d.txt', d) AS file, md5(file) AS version,
    0 AS sequence, true AS last, file AS document, md5(whole) AS content, length(whole) AS length,
    whole AS text, []::INT[] AS pages
FROM (SELECT d, string_agg(text, ' ' ORDER BY k) AS whole FROM sentences GROUP BY d) ORDER BY d"""

# The entities of a document are its people, and then the object of each sentence.
_SCORES = f"""
SELECT md5(string_agg(text, ' ' ORDER BY k)) AS content, 'synthetic' AS detector,
    sum(len(string_split(text, ' ')))::BIGINT AS words,
    []::STRUCT(reason TEXT, count BIGINT)[] AS counts,
    list({{'start': start, 'end': start + length(subject), 'type': 'Person'}} ORDER BY k)
        AS mentions,
    list({{'key': 'person/' || replace(lower(subject), ' ', '_'), 'link': NULL::TEXT,
        'type': 'Person', 'label': subject, 'names': [subject, 'Oskarsen'], 'value': NULL::TEXT,
        'datatype': NULL::TEXT, 'former_keys': []::TEXT[]}} ORDER BY k) FILTER (k % 5 = 0)
    || list({{'key': CASE type WHEN 'Place' THEN 'place/' WHEN 'Organization' THEN 'thing/' END
            || replace(lower(object), ' ', '_'), 'link': NULL::TEXT,
        'type': type, 'label': object, 'names': [object], 'value': if(type = 'Date', born, NULL),
        'datatype': if(type = 'Date', '{XSD}date', NULL), 'former_keys': []::TEXT[]}}
        ORDER BY k) AS entities,
    list({{'start': start, 'end': start + length(text), 'text': text}} ORDER BY k) AS excerpts,
    list({{'subject': k // 5, 'relation': relation, 'object': people + k,
        'confidence': (500 + (fact * 37 + d) % 500) / 1000, 'excerpt': k,
        'subject_start': start, 'subject_end': start + length(subject),
        'object_start': start + length(opening), 'object_end': start + length(opening || object),
        'subject_name': NULL::INT[], 'object_name': NULL::INT[], 'qualifiers': spells
    }} ORDER BY k) AS facts
FROM (SELECT *, max(k) OVER (PARTITION BY d) // 5 + 1 AS people FROM sentences)
GROUP BY d ORDER BY d"""


def write_shards(
    folder: Path,
    facts: int,
    evidence_per_fact: int = 1,
    spells: bool = False,
    respelt: bool = False,
) -> tuple[list[str], list[str], dict[str, str]]:
    """The first three arguments of `merge`. A threshold of 0.5 keeps exactly `facts` facts."""
    folder.mkdir(parents=True, exist_ok=True)
    documents = -(-facts // _FACTS_A_DOCUMENT) * evidence_per_fact
    texts: list[str] = []
    scores: list[str] = []
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        for first in range(0, documents, _DOCUMENTS_A_SHARD):
            span = {"first": first, "last": min(first + _DOCUMENTS_A_SHARD, documents)}
            db.execute(
                _SENTENCES,
                span
                | {
                    "facts": facts,
                    "copies": evidence_per_fact,
                    "spells": spells,
                    "respelt": respelt,
                },
            )
            for name, paths, query, schema in (
                ("texts", texts, _TEXTS, shards.TEXTS),
                ("scores", scores, _SCORES, shards.SCORES),
            ):
                paths.append(str(folder / f"{name}-{first:09d}.parquet"))
                pq.write_table(_as(schema, db.sql(query)), paths[-1], compression="zstd")
    return texts, scores, {_CORPUS: "synthetic"}


def _as(schema: pa.Schema, rows: duckdb.DuckDBPyRelation) -> pa.Table:
    """The columns that the rows lack are null."""
    table = rows.to_arrow_table().cast(pa.schema(map(schema.field, rows.columns)))
    return pa.concat_tables([schema.empty_table(), table], promote_options="default")


def general_rules() -> Rules:
    """The rules of the bundled model's ontology, for `MergeSettings`."""
    own = read_ontology(str(Path(__file__).parent.parent / "ontologies" / "general.ttl"))
    types = {entry.label: iri for iri, entry in own.classes.items()}
    return match(types, {local_name(iri): iri for iri in own.properties}, own, own)
