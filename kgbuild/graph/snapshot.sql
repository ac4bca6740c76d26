-- The graph as one table, `pieces`: a row for each piece of evidence, or for a fact that has none.
-- The work folder stores it, so a change of its columns needs a new format version.
--
-- `subject_key` and `object_key` are what the text itself made of each end. Unlike an IRI, a key
-- depends on no other document, correction, input graph or base.

CREATE TABLE pieces AS
SELECT subject, predicate, object, datatype, doc, content, key AS subject_key, object_entity, text,
    start, "end", subject_start, subject_end, object_start, object_end, subject_name, object_name,
    confidence, qualifiers
FROM evidence JOIN (SELECT content, entity AS subject_entity, key FROM named) USING (content, subject_entity);

CREATE OR REPLACE TABLE pieces AS
SELECT * EXCLUDE (object_entity, key), coalesce(key, object) AS object_key
FROM pieces JOIN (SELECT content, entity AS object_entity, key FROM named) USING (content, object_entity);

CREATE OR REPLACE TABLE pieces AS
SELECT pieces.* EXCLUDE (doc), corpus, source, document, fields, title, date, url,
    nullif(len(list_filter(pages, lambda page: page <= start)), 0) AS page
FROM pieces JOIN documents USING (doc);

CREATE OR REPLACE TABLE step AS
SELECT subject, predicate, object, datatype, known, conflict, s.label AS subject_label,
    s.type AS subject_type, p.label AS predicate_label,
    coalesce(o.label, object_label) AS object_label, o.type AS object_type
FROM facts JOIN nodes s ON s.iri = subject
JOIN (SELECT iri, min(label) AS label FROM predicates GROUP BY iri) p ON p.iri = predicate
LEFT JOIN nodes o ON o.iri = if(datatype = '', object, NULL);

CREATE OR REPLACE TABLE pieces AS FROM step LEFT JOIN pieces USING (subject, predicate, object, datatype);

-- The pieces of the earlier snapshot that pass into this one.
CREATE TABLE carried (piece BIGINT);
DROP TABLE step;
