-- What the documents say of each entity.

-- Sources differ by a year or two about one person. Further apart, they speak of two.
CREATE MACRO far_apart(early, late) AS late - early > 2;

-- A finding counts whether or not the ontology writes it, so that no ontology changes an IRI.
-- One that is marked wrong still joins: its row would otherwise miss the entity that it then left.
CREATE VIEW claims AS
SELECT content, relation, subject, object, datatype, confidence,
    coalesce(reason = 'marked wrong by a correction', false) AS is_wrong
FROM findings
WHERE (reason IS NULL OR reason = 'relation not in the ontology' OR is_wrong) AND subject != object;

CREATE VIEW both_ways AS
SELECT content, subject AS term, object AS other FROM claims WHERE datatype = ''
UNION ALL SELECT content, object, subject FROM claims WHERE datatype = '';

-- The year of what happens only once, such as a birth. One that the model doubts is a hint.
CREATE TABLE years AS
SELECT content, subject AS term, relation, year_of(object) AS year, confidence FROM (
    SELECT content, subject, relation, object, datatype, confidence FROM claims WHERE NOT is_wrong
    UNION ALL FROM doubted
) SEMI JOIN (FROM exclusions WHERE how = 'one') USING (relation) WHERE is_date(datatype);

-- A document's own sure years leave no room for its hints.
CREATE OR REPLACE TABLE years AS
SELECT content, term, relation, max(confidence) >= 0.7 AS is_sure,
    coalesce(min(year) FILTER (confidence >= 0.7), min(year)) AS year
FROM years GROUP BY content, term, relation
HAVING NOT coalesce(far_apart(min(year) FILTER (confidence >= 0.7), max(year) FILTER (confidence >= 0.7)),
    far_apart(min(year), max(year)));
