-- The merged graph in Neo4j's shape, for the driver and the import files alike. Columns are named
-- for the properties in schema.py. Ids and digests are stored, so a change needs a new format.

CREATE MACRO neo4j.short_hash(text) AS ('0x' || left(md5(text), 15))::BIGINT;
CREATE MACRO neo4j.id_of_fact(s, p, o, datatype) AS
neo4j.short_hash(concat_ws(' ', s, p, datatype, o));

CREATE VIEW neo4j.entities AS
SELECT iri, {name_columns}, aliases, kg_label FROM main.nodes JOIN neo4j.labels USING (type);

CREATE TABLE neo4j.facts AS
SELECT neo4j.id_of_fact(subject, predicate, object, datatype) AS fact_id, subject, predicate, label,
    datatype != '' AS is_literal, if(is_literal, md5(datatype || ' ' || object), object) AS target,
    confidence::DOUBLE AS confidence, support, known, object_label AS written,
    if(support = 0, 'input graph', NULL) AS origin
FROM main.facts JOIN neo4j.predicates USING (predicate);

CREATE VIEW neo4j.literals AS
SELECT md5(datatype || ' ' || object) AS kg_id, object AS value, datatype,
    CASE WHEN regexp_matches(datatype, 'XMLSchema#date$') AND regexp_full_match(object, '\d{4}-\d\d-\d\d')
        AND TRY_CAST(object AS DATE) IS NOT NULL THEN object END AS date,
    CASE WHEN regexp_matches(datatype, 'XMLSchema#(date|dateTime|gYear|gYearMonth)$')
        THEN TRY_CAST(regexp_extract(object, '^-?\d+') AS BIGINT) END AS year,
    CASE WHEN regexp_matches(datatype, 'XMLSchema#(decimal|integer|int|long|double|float)$')
        AND isfinite(TRY_CAST(object AS DOUBLE)) THEN TRY_CAST(object AS DOUBLE) END AS number
FROM (SELECT DISTINCT object, datatype FROM main.facts WHERE datatype != '');

CREATE VIEW neo4j.mentions AS
SELECT doc, iri, label AS name, nullif(names, []) AS names, type AS kg_type FROM main.namings;

CREATE VIEW neo4j.evidence AS
SELECT doc, subject, neo4j.id_of_fact(subject, predicate, object, datatype) AS fact_id, text,
    confidence, start, "end", subject_start, subject_end, object_start, object_end,
    nullif(len(list_filter(pages, lambda page: page <= start)), 0) AS page, object_label AS written,
    subject_name, object_name
FROM main.evidence JOIN main.documents USING (doc);

-- A document's digest covers all that a load writes on its account. Sums ignore the rows' order.
CREATE TABLE neo4j.documents AS
WITH copied AS (
    SELECT subject AS iri, sum(neo4j.short_hash(to_json([fact_id::TEXT, label, written]))) AS copies
    FROM neo4j.facts WHERE support = 0 GROUP BY subject
), links AS (
    SELECT doc, neo4j.short_hash(to_json(row(iri, name, names, kg_type, copies::TEXT))) AS hash
    FROM neo4j.mentions LEFT JOIN copied USING (iri)
    UNION ALL
    SELECT doc, neo4j.short_hash(to_json(row(fact_id, text, e.confidence, start, "end",
        subject_start, subject_end, object_start, object_end, page, e.written, label, known))
        || concat(subject_name::TEXT, object_name::TEXT))
    FROM neo4j.evidence e JOIN neo4j.facts USING (subject, fact_id)
), summed AS (
    SELECT doc, count(*) AS links, sum(hash) AS hash FROM links GROUP BY doc
)
SELECT doc, corpus || ':' || md5(copy || ' ' || document) AS kg_id, source, document, file, fields,
    content AS kg_content, location AS kg_location, title AS document_title, url AS document_url,
    date AS document_date_text, left(date || '-01-01', 10) AS document_date,
    md5(to_json([source, file, fields, hash::TEXT, content, location, title, date, url])) AS kg_digest,
    coalesce(links, 0) AS links, corpus, hash::TEXT AS links_digest
FROM main.documents LEFT JOIN summed USING (doc) LEFT JOIN neo4j.locations USING (corpus);
