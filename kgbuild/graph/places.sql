-- "Born in France" gives way to "born in Lyon", for the relations that have one place.

CREATE OR REPLACE TABLE step AS
SELECT relation, if(flip, object, subject) AS s, if(flip, subject, object) AS o, max(confidence) AS confidence,
    bool_or(qualifiers IS NOT NULL OR content = getvariable('added')) AS stays
FROM findings SEMI JOIN (FROM exclusions WHERE how IN ('one', 'place')) USING (relation)
WHERE reason IS NULL AND datatype = '' GROUP BY ALL;

-- A doubtful town does not take the place of a surer country.
CREATE TABLE absorbed AS
SELECT relation, s, exact.o AS exact, vague.o AS vague FROM step exact JOIN step vague USING (relation, s)
WHERE exact.o != vague.o AND NOT vague.stays AND exact.confidence >= least(vague.confidence, 0.7);

-- The rest is for when absorbed has rows.

CREATE OR REPLACE TABLE step AS
SELECT DISTINCT term, key FROM named WHERE starts_with(key, 'place/')
    AND term IN (SELECT unnest([exact, vague]) FROM absorbed);

CREATE TABLE sites AS
SELECT term, coalesce(usual.value, name) AS name, coalesce(written.value, within) AS within
FROM (SELECT term, key_part(key, 1) AS name, key_part(key, 2) AS within FROM step)
LEFT JOIN gazetteer usual ON usual.list = 'usual name' AND usual.place = name
LEFT JOIN gazetteer written ON written.list IN ('usual name', 'abbreviation') AND written.place = within;

-- What lies around a place: by its qualifier, by common knowledge, or by a fact that ties it to a region.
CREATE TABLE around AS
SELECT term, within AS area FROM sites WHERE within != ''
UNION SELECT term, region FROM sites JOIN known_towns USING (name) WHERE within IN ('', country)
UNION SELECT term, name FROM sites WHERE within = '' AND name IN (FROM regions);

CREATE OR REPLACE TABLE step AS
SELECT unnest([subject, object]) AS term, unnest([object, subject]) AS other FROM findings
WHERE reason IS NULL AND subject IN (SELECT term FROM sites) AND object IN (SELECT term FROM sites);

INSERT INTO around
SELECT DISTINCT step.term, name FROM step JOIN sites ON sites.term = other
WHERE within = '' AND name IN (FROM regions)
    AND step.term NOT IN (SELECT term FROM sites WHERE within = '' AND name IN (FROM regions));

INSERT INTO around SELECT term, country FROM around JOIN countries ON region = area;

-- "Washington, DC" is not the state around Seattle.
CREATE OR REPLACE TABLE step AS
SELECT DISTINCT around.term AS exact, sites.term AS vague FROM around JOIN sites ON name = area
WHERE around.term != sites.term AND (within = '' OR name NOT IN (FROM regions));

-- Two spellings of one region would each take the other away.
CREATE OR REPLACE TABLE step AS
FROM step ANTI JOIN (SELECT vague AS exact, exact AS vague FROM step) USING (exact, vague);

UPDATE findings f SET reason = 'a more exact place is written'
FROM (SELECT DISTINCT relation, s, vague FROM absorbed SEMI JOIN step USING (exact, vague)) a
WHERE f.reason IS NULL AND f.relation = a.relation
    AND if(flip, object, subject) = s AND if(flip, subject, object) = vague;
