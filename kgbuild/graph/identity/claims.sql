-- What the documents say of each entity. These scripts are cut into steps as merge.sql is.

-- In other scripts a mark can make another letter, so only Latin names lose theirs.
CREATE MACRO plain(name) AS regexp_replace(trim(regexp_replace(
    regexp_replace(if(regexp_matches(name, '[^\x00-\x{36f}\x{1e00}-\x{206f}]'), lower(name), unaccented(name)),
        '[.''’]', '', 'g'),
    '[-–, ]+', ' ', 'g')), '^the ', '');
-- Sources differ by a year or two about one person. Further apart, they speak of two.
CREATE MACRO far_apart(early, late) AS late - early > 2;

UPDATE gazetteer SET place = plain(place), value = plain(value);
CREATE VIEW regions AS SELECT place AS region FROM gazetteer WHERE list = 'region';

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

-- The year of what happens only once, such as a birth, where a document is sure of one.
CREATE VIEW years AS
SELECT content, subject AS term, relation, min(year) AS year
FROM (SELECT *, year_of(object) AS year FROM claims)
SEMI JOIN (FROM exclusions WHERE how = 'one') USING (relation)
WHERE is_date(datatype) AND confidence >= 0.7 AND NOT is_wrong
GROUP BY ALL HAVING NOT far_apart(min(year), max(year));
