-- The graph in Neo4j's shape, for the driver and the import files alike. Columns are named
-- for the properties in schema.py. Ids and digests are stored, so a change needs a new format.

CREATE MACRO short_hash(text) AS ('0x' || left(md5(text), 15))::BIGINT;
CREATE MACRO first_day(date) AS left(date || '-01-01', 10);
CREATE MACRO id_of_fact(s, p, o, datatype) AS
short_hash(concat_ws(' ', s, p, datatype, o));
CREATE MACRO id_of_document(corpus, copy, document) AS corpus || ':' || md5(copy || ' ' || document);

CREATE VIEW entities AS
SELECT iri, {name_columns}, aliases, same_as, kg_label FROM graph.entities JOIN labels USING (type);

-- Document 0 is the table of corrections.
CREATE TABLE added AS SELECT id_of_fact(subject, predicate, object, datatype) FROM graph.evidence WHERE doc = 0;

CREATE TABLE facts AS
SELECT id_of_fact(subject, predicate, object, datatype) AS fact_id, subject, predicate, label,
    datatype != '' AS is_literal, if(is_literal, md5(datatype || ' ' || object), object) AS target,
    confidence::DOUBLE AS confidence, support, known, conflict, object_label AS written,
    CASE WHEN support = 0 THEN 'input graph' WHEN fact_id IN (FROM added) THEN 'user' END AS origin, qualifiers,
    first_day(first_seen) AS first_seen, first_day(last_seen) AS last_seen
FROM graph.facts JOIN predicates USING (predicate);

CREATE VIEW literals AS
SELECT md5(datatype || ' ' || object) AS kg_id, object AS value, datatype,
    CASE WHEN regexp_matches(datatype, 'XMLSchema#date$') AND regexp_full_match(object, '\d{4}-\d\d-\d\d')
        AND TRY_CAST(object AS DATE) IS NOT NULL THEN object END AS date,
    CASE WHEN regexp_matches(datatype, 'XMLSchema#(date|dateTime|gYear|gYearMonth)$')
        THEN TRY_CAST(regexp_extract(object, '^-?\d+') AS BIGINT) END AS year,
    CASE WHEN regexp_matches(datatype, 'XMLSchema#(decimal|integer|int|long|double|float)$')
        AND isfinite(TRY_CAST(object AS DOUBLE)) THEN TRY_CAST(object AS DOUBLE) END AS number
FROM (SELECT DISTINCT object, datatype FROM graph.facts WHERE datatype != '');

CREATE VIEW mentions AS
SELECT doc, iri, label AS name, nullif(names, []) AS names, type AS kg_type, same_as AS kg_same_as
FROM graph.mentions;

CREATE VIEW evidence AS
SELECT doc, subject, id_of_fact(subject, predicate, object, datatype) AS fact_id, text,
    confidence, start, "end", subject_start, subject_end, object_start, object_end,
    page, object_label AS written, subject_name, object_name,
    qualifiers
FROM graph.evidence;

-- A document's digest covers all that a load writes on its account. Sums ignore the rows' order.
CREATE TABLE documents AS
WITH copied AS (
    SELECT subject AS iri, sum(short_hash(to_json([fact_id::TEXT, label, written]))) AS copies
    FROM facts WHERE support = 0 GROUP BY subject
), links AS (
    SELECT doc, short_hash(to_json(row(iri, name, names, kg_type, copies::TEXT)) || concat(kg_same_as::TEXT)) AS hash
    FROM mentions LEFT JOIN copied USING (iri)
    UNION ALL
    SELECT doc, short_hash(to_json(row(fact_id, text, e.confidence, start, "end",
        subject_start, subject_end, object_start, object_end, page, e.written, label, known))
        || concat(subject_name::TEXT, object_name::TEXT, e.qualifiers, conflict::TEXT))
    FROM evidence e JOIN facts USING (subject, fact_id)
), summed AS (
    SELECT doc, count(*) AS links, sum(hash) AS hash FROM links GROUP BY doc
)
SELECT doc, id_of_document(corpus, copy, document) AS kg_id, source, document, file, fields,
    content AS kg_content, location AS kg_location, title AS document_title, url AS document_url,
    date AS document_date_text, first_day(date) AS document_date,
    md5(to_json([source, file, fields, hash::TEXT, content, location, title, date, url])) AS kg_digest,
    coalesce(links, 0) AS links, corpus, hash::TEXT AS links_digest
FROM graph.documents LEFT JOIN summed USING (doc) LEFT JOIN locations USING (corpus)
WHERE doc > 0 OR summed.links > 0;

-- The corpora's documents, with those that the period leaves out, which have no `doc`.
CREATE VIEW listed AS
SELECT kg_id, corpus, source, document, file, kg_content, doc FROM documents
UNION ALL
SELECT id_of_document(corpus, copy, document), corpus, source, document, file, content, NULL
FROM graph.left_out;
