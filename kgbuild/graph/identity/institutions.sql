-- "Harvard" joins Harvard University, and "Republican" the Republican Party, if both are the object
-- of a relation whose objects are mostly of that sort.

CREATE OR REPLACE TABLE step AS
SELECT root AS target, regexp_extract(coalesce(usual, name), institution(), ['form', 'sort']) AS parts FROM things
WHERE kind = 'organisation' AND NOT is_local AND regexp_matches(coalesce(usual, name), institution());

CREATE TABLE institutions AS
SELECT id, min(target) AS target, any_value(parts.sort) AS sort
FROM step JOIN roots ON name = parts.form AND kind = 'organisation' AND NOT is_local
GROUP BY ALL HAVING min(target) = max(target) AND id != min(target);

-- The rest is for when institutions has rows.

CREATE OR REPLACE TABLE step AS SELECT DISTINCT relation, object AS term FROM claims WHERE datatype = '';

CREATE OR REPLACE TABLE step AS
SELECT DISTINCT relation, root AS id, CASE WHEN regexp_matches(name, school()) THEN 'university'
    WHEN regexp_matches(name, '\bparty\b') THEN 'party' END AS sort
FROM step JOIN things USING (term) WHERE kind = 'organisation';

CREATE TABLE telling AS
SELECT relation, sort FROM (SELECT relation, sort, count(DISTINCT id) AS objects FROM step GROUP BY ALL)
QUALIFY 2 * objects >= sum(objects) OVER (PARTITION BY relation);

CREATE OR REPLACE TABLE step AS
SELECT i.*, relation FROM institutions i JOIN step USING (id) SEMI JOIN telling t ON t.relation = step.relation AND t.sort = i.sort
INTERSECT SELECT i.*, relation FROM institutions i JOIN step ON step.id = target;

CREATE OR REPLACE TABLE proposals AS
SELECT DISTINCT id, target, true AS takes_label, 'a short name, in the same relation as that ' || sort AS reason FROM step;
