-- From shards to one graph. Reads the views `texts` and `scores`, the tables that merge.py makes
-- from the ontology, and the variables `base` and `threshold`. Every choice breaks its ties, so
-- the order of shards never shows in the result.
--
-- Each statement has one large join, window or grouping at most: they share the memory limit, and
-- several together fail instead of spilling. Aggregates of strings and lists cannot spill at all,
-- so windows stand in for them. `step` holds what one statement hands to the next.

CREATE MACRO is_date(datatype) AS regexp_matches(datatype, '#(date|gYear|gYearMonth)$');
CREATE MACRO year_of(date) AS TRY_CAST(regexp_extract(date, '^-?\d+') AS INT);
-- A document's date as a number in the same order, and back: 2019-03 is 20190300.
CREATE MACRO day_number(date) AS rpad(replace(date, '-', ''), 8, '0')::INT;
CREATE MACRO day_text(n) AS replace(printf('%d-%02d-%02d', n // 10000, n // 100 % 100, n % 100), '-00', '');

-- A file's records that share an id and a text are one document. With another text, the id gets a number.
CREATE TABLE step AS
SELECT corpus, document, content, file, sequence, fields, pages, title, date, url FROM texts
WHERE content IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY corpus, document, content ORDER BY file, sequence) = 1;

CREATE OR REPLACE TABLE step AS
SELECT *, row_number() OVER (PARTITION BY corpus, document ORDER BY file, sequence) AS copy
FROM step;

CREATE MACRO numbered_id(document, copy) AS if(copy = 1, document, document || '#' || copy);

-- Two runs can each have scored a text. Their rows are equal, so one is kept.
CREATE TABLE scored AS
SELECT content, filename, words, counts, dense_rank() OVER (PARTITION BY content ORDER BY filename) > 1 AS is_spare
FROM scores;

-- The documents that the period leaves out, with the reason, and those that could not be scored.
CREATE TABLE absent AS
SELECT corpus, source, file, numbered_id(document, copy) AS document, copy, content, reason
FROM step JOIN corpora USING (corpus) LEFT JOIN other_dates o ON o.date = coalesce(step.date, '')
WHERE reason IS NOT NULL OR content NOT IN (SELECT content FROM scored);

CREATE OR REPLACE TABLE step AS
FROM step SEMI JOIN scored USING (content) WHERE coalesce(date, '') NOT IN (SELECT date FROM other_dates);

CREATE TABLE documents AS
SELECT row_number() OVER (ORDER BY source, step.document, copy) AS doc, corpus, source, file,
    numbered_id(document, copy) AS document,
    copy, content, fields, pages, title, date, url
FROM step JOIN corpora USING (corpus);

CREATE TABLE unused AS
SELECT content, filename FROM scored WHERE is_spare OR content NOT IN (SELECT content FROM documents);

DELETE FROM scored WHERE is_spare;

CREATE VIEW results AS SELECT * FROM scores ANTI JOIN unused USING (content, filename);

CREATE TABLE named AS
SELECT content, place - 1 AS entity, coalesce(e.link, getvariable('base') || e.key, e.value) AS term,
    coalesce(e.datatype, '') AS datatype, e.link IS NOT NULL AS linked, e.type, e.label, e.names,
    e.key, term AS own, list_transform(e.former_keys, lambda old: getvariable('base') || old) AS former
FROM (SELECT content, unnest(entities) AS e, generate_subscripts(entities, 1) AS place FROM results);

-- Each join and parting of entities, with its reason.
CREATE TABLE decisions (iri TEXT, other TEXT, reason TEXT);
CREATE TABLE joined (term TEXT, new_term TEXT, label TEXT, type TEXT, takes_label BOOL, reason TEXT);

-- Those of added facts. The others stay in the shards.
CREATE TABLE excerpts (content TEXT, excerpt BIGINT, start INT, "end" INT, text TEXT);

-- Corrections apply here.

-- Every finding that is confident enough, as the ontology would write it, or why it would not.
CREATE OR REPLACE TABLE step AS
SELECT content, f.*, f.confidence < coalesce(t.least, getvariable('threshold')) AS is_doubted
FROM (SELECT content, unnest(facts) AS f FROM results)
LEFT JOIN thresholds t ON t.relation = f.relation
WHERE NOT is_doubted OR f.confidence >= 0.3 AND f.relation IN (SELECT relation FROM exclusions WHERE how = 'one');

CREATE OR REPLACE TABLE step AS
SELECT c.*, s.term AS s_term, s.type AS s_type
FROM step c JOIN named s ON s.content = c.content AND s.entity = c.subject;

CREATE TABLE findings AS
WITH ruled AS (
    SELECT c.*, r.predicate, r.excludes_reverse, r.one_way, r.keeps_qualifiers,
        r.flip OR (r.one_way AND s_term > o.term) AS flip,
        o.term AS o_term, o.datatype, o.label,
        CASE
            WHEN c.relation IN (SELECT relation FROM switched_off) THEN 'relation is off by default'
            WHEN c.relation NOT IN (SELECT relation FROM rules) THEN 'relation not in the ontology'
            WHEN r.predicate IS NULL THEN 'outside the domain or range'
            WHEN s_term IS NULL OR o.term IS NULL THEN 'date or number incomplete or ambiguous'
            WHEN s_term = o.term THEN 'subject and object are one entity'
        END AS reason
    FROM step c
    JOIN named o ON o.content = c.content AND o.entity = c.object
    LEFT JOIN rules r ON r.relation = c.relation AND r.subject_type = s_type AND r.object_type = o.type
)
SELECT content, relation, predicate, excludes_reverse, one_way, flip, datatype, confidence, excerpt,
    reason, NULL::BOOL AS conflict, is_doubted,
    CASE WHEN datatype != '' THEN label END AS object_label,
    CASE WHEN keeps_qualifiers THEN nullif(qualifiers, '[]') END AS qualifiers,
    if(flip, o_term, s_term) AS subject, if(flip, s_term, o_term) AS object,
    if(flip, ruled.object, ruled.subject) AS subject_entity,
    if(flip, ruled.subject, ruled.object) AS object_entity,
    if(flip, ruled.object_start, ruled.subject_start) AS subject_start,
    if(flip, ruled.object_end, ruled.subject_end) AS subject_end,
    if(flip, ruled.subject_start, ruled.object_start) AS object_start,
    if(flip, ruled.subject_end, ruled.object_end) AS object_end,
    if(flip, ruled.object_name, ruled.subject_name) AS subject_name,
    if(flip, ruled.subject_name, ruled.object_name) AS object_name
FROM ruled;

-- A date that is too doubtful to write may still help to tell namesakes apart.
CREATE TABLE doubted AS
SELECT content, subject, relation, object, datatype, confidence FROM findings
WHERE is_doubted AND (reason IS NULL OR reason = 'relation not in the ontology');

DELETE FROM findings WHERE is_doubted;

-- Both checks look within one text, so a Neo4j load of one document agrees with a whole run.
UPDATE findings f SET reason = 'the reverse is more likely' FROM findings r
WHERE f.reason IS NULL AND r.reason IS NULL AND f.excludes_reverse AND r.content = f.content
    AND r.predicate = f.predicate AND r.subject = f.object AND r.object = f.subject
    AND r.confidence > f.confidence;

DELETE FROM findings f USING findings r, implied i
WHERE f.reason IS NULL AND r.reason IS NULL AND r.content = f.content
    AND r.predicate = i.said AND f.predicate = i.implied
    AND r.subject = f.object AND r.object = f.subject;

-- Corrections, resolution and conflicts.sql apply here.

-- A text's evidence for a triple is its best finding, and the best for each other set of qualifiers.
CREATE OR REPLACE TABLE step AS
SELECT * EXCLUDE (reason, is_doubted, relation, excludes_reverse, one_way, flip), row_number() OVER (
    PARTITION BY content, subject_entity, predicate, object_entity
    ORDER BY confidence DESC, subject_start, object_start, qualifiers NULLS LAST
) AS place
FROM findings WHERE reason IS NULL QUALIFY place = 1 OR findings.qualifiers IS NOT NULL;

DELETE FROM step WHERE rowid IN (
    SELECT rowid FROM step WHERE qualifiers IS NOT NULL QUALIFY row_number() OVER (
        PARTITION BY content, subject_entity, predicate, object_entity, qualifiers ORDER BY place
    ) > 1);

CREATE OR REPLACE TABLE step AS SELECT doc, day_number(date) AS day, step.* EXCLUDE (place) FROM step JOIN documents USING (content);

CREATE TABLE evidence AS
SELECT step.*, start, "end", text FROM step JOIN (
    FROM excerpts UNION ALL SELECT content, place - 1, e.*
    FROM (SELECT content, unnest(excerpts) AS e, generate_subscripts(excerpts, 1) AS place FROM results)
) USING (content, excerpt);

-- What each document calls the entities of its facts.
CREATE OR REPLACE TABLE step AS
SELECT doc, content, subject_entity AS entity, subject AS iri FROM evidence
UNION SELECT doc, content, object_entity, object FROM evidence WHERE datatype = '';

CREATE TABLE namings AS
SELECT doc, entity, iri, linked, classes.label AS type, classes.iri_of_class AS type_iri, named.label,
    names, own, former
FROM step JOIN named USING (content, entity) JOIN classes USING (type);

CREATE TABLE value_labels AS
SELECT subject, predicate, object, datatype, object_label FROM evidence WHERE datatype != ''
QUALIFY row_number() OVER (PARTITION BY subject, predicate, object, datatype ORDER BY object_label) = 1;

-- Repeats of one wording support a fact once.
CREATE OR REPLACE TABLE step AS
SELECT subject, predicate, object, datatype, md5_number(text), max(confidence) AS confidence,
    bool_or(conflict) AS conflict, min(day) AS first_day, max(day) AS last_day
FROM evidence GROUP BY ALL;

CREATE OR REPLACE TABLE step AS
SELECT subject, predicate, object, datatype, max(confidence) AS confidence, count(*) AS support,
    bool_or(conflict) AS conflict, min(first_day) AS first_day, max(last_day) AS last_day
FROM step GROUP BY ALL;

CREATE TABLE facts AS
SELECT subject, predicate, object, datatype, object_label, confidence, support, false AS known, conflict,
    day_text(first_day) AS first_seen, day_text(last_day) AS last_seen
FROM step LEFT JOIN value_labels USING (subject, predicate, object, datatype);

DROP TABLE step;
