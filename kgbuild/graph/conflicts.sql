-- Settles the findings that cannot both hold. `exclusions` says which those are.

CREATE VIEW judged AS
SELECT content, relation, if(flip, object, subject) AS s, if(flip, subject, object) AS o, datatype, confidence
FROM findings WHERE reason IS NULL AND relation IN (SELECT unnest([relation, other]) FROM exclusions WHERE how != 'place');

CREATE OR REPLACE TABLE step AS
SELECT content, relation, s, o, datatype, max(confidence) AS confidence FROM judged GROUP BY ALL;

CREATE OR REPLACE TABLE step AS
SELECT relation, s, o, datatype, max(confidence) AS confidence, count(*) AS texts,
    bool_or(content = getvariable('added')) AS is_added
FROM step GROUP BY ALL;

CREATE TABLE assertions AS SELECT row_number() OVER (ORDER BY relation, s, o, datatype) AS id, * FROM step;

CREATE MACRO refines(exact, vague) AS starts_with(exact, vague || '-');

-- Values of one subject.
CREATE TABLE rivals AS
SELECT a.id AS a, b.id AS b, is_date(a.datatype) AND refines(b.o, a.o) AS is_vaguer
FROM (FROM assertions JOIN exclusions USING (relation) WHERE how IN ('one', 'order')) a
JOIN assertions b ON b.s = a.s AND b.relation = a.other
WHERE if(how = 'one', a.o != b.o AND NOT (is_date(a.datatype) AND refines(a.o, b.o)),
    is_date(a.datatype) AND is_date(b.datatype) AND (year_of(a.o), a.o) > (year_of(b.o), b.o) AND NOT refines(a.o, b.o));

-- Relations between one pair.
INSERT INTO rivals
SELECT a.id, b.id, false
FROM (
    SELECT id, other, if(how = 'reversed', o, s) AS s, if(how = 'reversed', s, o) AS o
    FROM assertions JOIN exclusions USING (relation) WHERE how IN ('alike', 'reversed')
) a JOIN assertions b ON b.s = a.s AND b.o = a.o AND b.relation = a.other;

-- The rest is for when rivals has rows.

-- "1971" speaks for "1971-03-04", and gives way to it.
UPDATE assertions SET texts = texts + more FROM (
    SELECT b, sum(texts) AS more FROM rivals JOIN assertions ON id = a WHERE is_vaguer GROUP BY b
) WHERE id = b;

CREATE TABLE ranked AS
SELECT id, is_added, row_number() OVER (ORDER BY is_added DESC, texts DESC, confidence DESC, id) AS place
FROM assertions WHERE id IN (SELECT a FROM rivals UNION ALL SELECT b FROM rivals);

CREATE TABLE contests AS
SELECT DISTINCT if(x.place < y.place, a, b) AS winner, if(x.place < y.place, b, a) AS loser
FROM rivals JOIN ranked x ON x.id = a JOIN ranked y ON y.id = b WHERE NOT is_vaguer;

CREATE TABLE told AS
SELECT id, content, max(judged.confidence) AS confidence
FROM judged JOIN (FROM assertions SEMI JOIN ranked USING (id)) USING (relation, s, o, datatype) GROUP BY ALL;

-- A loser stays if a document that does not state the winner states it plainly. Only the user can
-- contradict a fact that the user added.
CREATE OR REPLACE TABLE step AS
SELECT winner, loser FROM contests JOIN told ON id = loser
WHERE confidence >= 0.8 AND (winner, content) NOT IN (SELECT (id, content) FROM told)
    AND winner NOT IN (SELECT id FROM ranked WHERE is_added);

CREATE TABLE verdicts AS
SELECT loser AS id, if(bool_or(is_added), 'an added fact contradicts it', 'a better supported fact contradicts it') AS verdict
FROM contests ANTI JOIN step USING (winner, loser) JOIN ranked ON id = winner
WHERE loser NOT IN (SELECT id FROM ranked WHERE is_added) GROUP BY ALL;

CREATE OR REPLACE TABLE step AS
SELECT DISTINCT a AS id, 'a more exact date is written' AS verdict FROM rivals
WHERE is_vaguer AND b NOT IN (SELECT id FROM verdicts) AND a NOT IN (SELECT id FROM ranked WHERE is_added);

DELETE FROM verdicts WHERE id IN (SELECT id FROM step);
INSERT INTO verdicts FROM step;

DELETE FROM contests WHERE winner IN (SELECT id FROM verdicts) OR loser IN (SELECT id FROM verdicts);
INSERT INTO verdicts SELECT winner, NULL FROM contests UNION SELECT loser, NULL FROM contests;

UPDATE findings f SET reason = verdict, conflict = if(verdict IS NULL, true, NULL)
FROM (FROM verdicts JOIN assertions USING (id)) v
WHERE f.reason IS NULL AND f.relation = v.relation AND f.datatype = v.datatype
    AND if(flip, object, subject) = s AND if(flip, subject, object) = o;
