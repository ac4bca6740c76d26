-- From shards to one graph. Reads the views `texts` and `scores`, the tables that merge.py makes
-- from the ontology, and the variables `base` and `threshold`. Every choice breaks its ties, so
-- the order of shards never shows in the result.

-- Records that share an id and a text are one document. With another text, the id gets a number.
CREATE TABLE documents AS
WITH distinct_texts AS (
    SELECT corpus, document, content, file, sequence, fields, pages FROM texts
    WHERE content IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY corpus, document, content ORDER BY file, sequence) = 1
), numbered AS (
    SELECT *, row_number() OVER (PARTITION BY corpus, document ORDER BY file, sequence) AS copy
    FROM distinct_texts
)
SELECT row_number() OVER (ORDER BY source, numbered.document, copy) AS doc, corpus, source, file,
    CASE copy WHEN 1 THEN document ELSE document || '#' || copy END AS document,
    copy, content, fields, pages
FROM numbered JOIN corpora USING (corpus)
WHERE content IN (SELECT content FROM scores);

-- Two runs can each have scored a text. Their rows are equal, so one is kept.
CREATE TABLE chosen AS
SELECT content, min(filename) AS filename FROM scores
WHERE content IN (SELECT content FROM documents) GROUP BY content;

CREATE VIEW results AS SELECT * FROM scores SEMI JOIN chosen USING (content, filename);

CREATE TABLE named AS
SELECT content, place - 1 AS entity, coalesce(e.link, getvariable('base') || e.key, e.value) AS term,
    coalesce(e.datatype, '') AS datatype, e.link IS NOT NULL AS linked, e.type, e.label, e.names,
    e.key
FROM (SELECT content, unnest(entities) AS e, generate_subscripts(entities, 1) AS place FROM results);

-- Corrections apply here.

-- Every finding that is confident enough, as the ontology would write it, or why it would not.
CREATE TABLE findings AS
WITH confident AS (
    SELECT content, f.* FROM (SELECT content, unnest(facts) AS f FROM results)
    WHERE f.confidence >= getvariable('threshold')
), ruled AS (
    SELECT c.*, r.predicate, r.excludes_reverse,
        r.flip OR (r.one_way AND s.term > o.term) AS flip,
        s.term AS s_term, o.term AS o_term, o.datatype, o.label,
        CASE
            WHEN c.relation IN (SELECT relation FROM switched_off) THEN 'relation is off by default'
            WHEN c.relation NOT IN (SELECT relation FROM matched) THEN 'relation not in the ontology'
            WHEN r.predicate IS NULL THEN 'outside the domain or range'
            WHEN s.term IS NULL OR o.term IS NULL THEN 'date or number incomplete or ambiguous'
            WHEN s.term = o.term THEN 'subject and object are one entity'
        END AS reason
    FROM confident c
    JOIN named s ON s.content = c.content AND s.entity = c.subject
    JOIN named o ON o.content = c.content AND o.entity = c.object
    LEFT JOIN rules r ON r.relation = c.relation AND r.subject_type = s.type AND r.object_type = o.type
)
SELECT content, predicate, excludes_reverse, datatype, confidence, excerpt, reason,
    CASE WHEN datatype != '' THEN label END AS object_label,
    if(flip, o_term, s_term) AS subject, if(flip, s_term, o_term) AS object,
    if(flip, ruled.object, ruled.subject) AS subject_entity,
    if(flip, ruled.subject, ruled.object) AS object_entity,
    if(flip, ruled.object_start, ruled.subject_start) AS subject_start,
    if(flip, ruled.object_end, ruled.subject_end) AS subject_end,
    if(flip, ruled.subject_start, ruled.object_start) AS object_start,
    if(flip, ruled.subject_end, ruled.object_end) AS object_end
FROM ruled;

-- Both checks look within one text, so a Neo4j load of one document agrees with a whole run.
UPDATE findings f SET reason = 'the reverse is more likely' FROM findings r
WHERE f.reason IS NULL AND r.reason IS NULL AND f.excludes_reverse AND r.content = f.content
    AND r.predicate = f.predicate AND r.subject = f.object AND r.object = f.subject
    AND r.confidence > f.confidence;

DELETE FROM findings f USING findings r, implied i
WHERE f.reason IS NULL AND r.reason IS NULL AND r.content = f.content
    AND r.predicate = i.said AND f.predicate = i.implied
    AND r.subject = f.object AND r.object = f.subject;

-- Corrections apply here.

CREATE TABLE evidence AS
WITH best AS (
    SELECT * EXCLUDE (reason, excludes_reverse) FROM findings WHERE reason IS NULL
    QUALIFY row_number() OVER (
        PARTITION BY content, subject_entity, predicate, object_entity
        ORDER BY confidence DESC, subject_start, object_start
    ) = 1
), excerpts AS (
    SELECT content, place - 1 AS excerpt, e.* FROM (
        SELECT content, unnest(excerpts) AS e, generate_subscripts(excerpts, 1) AS place FROM results
    )
)
SELECT doc, best.*, start, "end", text
FROM best JOIN excerpts USING (content, excerpt) JOIN documents USING (content);

-- What each document calls the entities of its facts.
CREATE TABLE namings AS
WITH used AS (
    SELECT doc, content, subject_entity AS entity, subject AS iri FROM evidence
    UNION SELECT doc, content, object_entity, object FROM evidence WHERE datatype = ''
)
SELECT doc, iri, linked, classes.label AS type, classes.iri_of_class AS type_iri, named.label, names
FROM used JOIN named USING (content, entity) JOIN classes USING (type);

-- The commonest type and label win, but a label in capitals only where there is no other.
CREATE TABLE nodes AS
WITH types AS (
    SELECT iri, type, type_iri FROM namings GROUP BY iri, type, type_iri
    QUALIFY row_number() OVER (PARTITION BY iri ORDER BY count(*) DESC, type) = 1
), labels AS (
    SELECT iri, label FROM namings GROUP BY iri, label
    QUALIFY row_number() OVER (
        PARTITION BY iri
        ORDER BY length(label) > 6 AND label = upper(label), count(*) DESC, length(label) DESC, label
    ) = 1
), aliases AS (
    SELECT iri, list_sort(list(name)) AS aliases
    FROM (SELECT DISTINCT iri, unnest(names) AS name FROM namings) JOIN labels USING (iri)
    WHERE name != label GROUP BY iri
)
SELECT iri, label, type, type_iri, coalesce(aliases, []) AS aliases
FROM types JOIN labels USING (iri) LEFT JOIN aliases USING (iri);

CREATE TABLE facts AS
WITH by_text AS (
    SELECT subject, predicate, object, datatype, md5_number(text) AS wording,
        min(object_label) AS object_label, max(confidence) AS confidence
    FROM evidence GROUP BY ALL
)
SELECT subject, predicate, object, datatype, min(object_label) AS object_label,
    max(confidence) AS confidence, count(*) AS support, false AS known
FROM by_text GROUP BY ALL;
