-- Parts the people and organisations of one name whose years cannot both hold, and the parties of
-- different countries. A document's `mark` is what tells its own from the others.

CREATE TABLE disputed AS
FROM years SEMI JOIN (
    SELECT term, relation FROM years GROUP BY ALL HAVING far_apart(min(year), max(year))
) USING (term, relation) ANTI JOIN whole USING (term);

-- A hint counts where the document also ties the name to a town, as one with another year does by the
-- same relation: "based in Omaha" against "based in Nairobi".
CREATE OR REPLACE TABLE step AS
SELECT d.*, c.relation AS tie, object FROM disputed d JOIN claims c ON c.content = d.content AND subject = term
WHERE NOT is_wrong;

CREATE OR REPLACE TABLE step AS
FROM step SEMI JOIN (
    SELECT content, term AS object FROM named SEMI JOIN step USING (content)
    WHERE starts_with(key, 'place/') AND plain(label) NOT IN (FROM regions)
) USING (content, object);

CREATE OR REPLACE TABLE step AS
FROM step WINDOW alike AS (PARTITION BY term, relation, tie)
QUALIFY far_apart(min(year) OVER alike, year) OR far_apart(year, max(year) OVER alike);

DELETE FROM disputed WHERE NOT is_sure AND (content, term, relation) NOT IN (SELECT (content, term, relation) FROM step);

-- Years that lie close form one group, which is known by its first.
CREATE OR REPLACE TABLE step AS
SELECT *, coalesce(far_apart(lag(year) OVER (PARTITION BY term, relation ORDER BY year, content), year), true) AS opens
FROM disputed WINDOW together AS (PARTITION BY term, relation)
QUALIFY far_apart(min(year) OVER together, max(year) OVER together);

CREATE TABLE marks AS
SELECT content, term, relation,
    (max(year) FILTER (opens) OVER (PARTITION BY term, relation ORDER BY year))::TEXT AS mark
FROM step;

-- A party's country is the only one that a document ties to it, or to its members.
CREATE TABLE parties AS
SELECT DISTINCT content, term, plain(label) AS name FROM named JOIN kinds USING (type) ANTI JOIN whole USING (term)
WHERE kind = 'organisation' AND label ILIKE '%party' AND regexp_matches(plain(label), national_body());

CREATE OR REPLACE TABLE step AS FROM both_ways SEMI JOIN parties USING (content);

CREATE OR REPLACE TABLE step AS
SELECT content, near.term, unnest([near.other, far.other]) AS other
FROM (FROM step SEMI JOIN parties USING (content, term)) near JOIN step far USING (content)
WHERE far.term = near.other;

DELETE FROM marks WHERE term IN (SELECT term FROM parties);

INSERT INTO marks
SELECT step.content, step.term, 'country', min(value)
FROM step JOIN named n ON n.content = step.content AND n.term = other
JOIN gazetteer ON list = 'country of' AND place = plain(label)
GROUP BY ALL HAVING min(value) = max(value);

-- Failing that, it is the only one of those countries that the document names at all.
INSERT INTO marks
SELECT content, p.term, 'country', min(value)
FROM (FROM parties ANTI JOIN marks USING (content, term)) p JOIN named USING (content)
JOIN gazetteer ON list = 'country of' AND place = plain(label)
SEMI JOIN marks m ON m.term = p.term AND m.mark = value
GROUP BY ALL HAVING min(value) = max(value);

CREATE TABLE parted (content TEXT, term TEXT, new_term TEXT);

-- The rest is for when marks has rows.

-- One relation decides: that for which the most documents give a year.
CREATE OR REPLACE TABLE marks AS
FROM marks SEMI JOIN (
    SELECT term, relation FROM marks GROUP BY term, relation
    QUALIFY row_number() OVER (PARTITION BY term ORDER BY count(*) DESC, relation) = 1
) USING (term, relation);

DELETE FROM marks WHERE (content, term) NOT IN (
    SELECT (content, term) FROM named SEMI JOIN marks USING (content, term) JOIN kinds USING (type)
    WHERE kind IN ('person', 'organisation') AND NOT linked);

CREATE TABLE company AS
SELECT DISTINCT content, term, other FROM both_ways SEMI JOIN marks USING (term);

DELETE FROM company WHERE other IN (
    SELECT term FROM named SEMI JOIN (SELECT other AS term FROM company) USING (term)
    WHERE plain(label) IN (FROM regions));

CREATE TABLE marked_company AS
SELECT DISTINCT term, other, mark FROM company JOIN marks USING (content, term);

-- A document that says "British Labour Party" supports that one too.
CREATE OR REPLACE TABLE step AS
SELECT regexp_extract(plain(label), '^(.+?) (' || state_body() || ')$', ['place', 'name']) AS parts
FROM named WHERE label ILIKE '% party';

CREATE OR REPLACE TABLE step AS
SELECT term, mark, count(*) AS documents FROM (
    SELECT term, mark FROM marks UNION ALL
    SELECT term, value FROM step JOIN gazetteer ON list = 'owner' AND place = parts.place
    JOIN (SELECT DISTINCT term, name FROM parties) ON name = parts.name
) SEMI JOIN marks USING (term, mark) GROUP BY ALL;

CREATE TABLE namesakes AS
SELECT term, mark, row_number() OVER (PARTITION BY term ORDER BY documents DESC, mark) AS place FROM step;

-- Groups that share an employer or a birthplace are one, about whose year the documents disagree.
CREATE OR REPLACE TABLE step AS
SELECT term, mark, min(place) OVER (PARTITION BY term, other) AS best, place
FROM marked_company JOIN namesakes USING (term, mark);

DELETE FROM namesakes n USING step s WHERE n.term = s.term AND n.mark = s.mark AND s.best < s.place;

-- A document with no year of its own goes with the only one whose neighbours it shares.
CREATE OR REPLACE TABLE step AS
SELECT content, term, min(mark) AS mark
FROM (FROM company ANTI JOIN (FROM marks SEMI JOIN namesakes USING (term, mark)) USING (content, term))
JOIN (FROM marked_company SEMI JOIN namesakes USING (term, mark)) USING (term, other)
GROUP BY ALL HAVING min(mark) = max(mark);

INSERT INTO parted
SELECT content, term, term || '~' || replace(mark, ' ', '_') AS new_term
FROM (SELECT content, term, mark FROM marks UNION SELECT content, term, mark FROM step)
JOIN namesakes USING (term, mark) WHERE place > 1;

INSERT INTO decisions
SELECT DISTINCT term || '~' || replace(mark, ' ', '_'), term,
    'parted: a namesake, whose ' || coalesce(label, relation) || ' is ' || mark
FROM marks JOIN namesakes USING (term, mark) LEFT JOIN (
    SELECT relation, min(label) AS label FROM rules JOIN predicates ON iri = predicate GROUP BY ALL
) USING (relation) WHERE place > 1;

UPDATE named n SET term = new_term, own = NULL FROM parted p WHERE n.content = p.content AND n.term = p.term;
UPDATE findings f SET subject = new_term FROM parted p WHERE f.content = p.content AND f.subject = p.term;
UPDATE findings f SET object = new_term FROM parted p WHERE f.content = p.content AND f.object = p.term;
