-- "Amsterdam, North Holland" and "Amsterdam, Netherlands" are both the well-known town of that name.

CREATE TABLE well_known (id INT, name TEXT, is_usual BOOL, documents INT);

CREATE OR REPLACE TABLE step AS
SELECT id, term, name, within, documents FROM roots SEMI JOIN (
    SELECT name FROM roots WHERE kind = 'place' GROUP BY ALL HAVING count(*) > 1
) USING (name) WHERE kind = 'place' AND within != '';

-- The rest is for when step has rows.

CREATE OR REPLACE TABLE step AS FROM step JOIN known_towns USING (name);

-- A province that is on no list will do, if a document that writes it also names the town's country.
CREATE TABLE in_country AS
SELECT DISTINCT id FROM (FROM step WHERE within NOT IN (FROM regions)) JOIN named USING (term)
SEMI JOIN (
    SELECT content, plain(label) AS country FROM named WHERE starts_with(key, 'place/')
) USING (content, country) WHERE region = country;

INSERT INTO well_known
SELECT id, name, within = region, documents FROM step
WHERE within IN (region, country) OR id IN (FROM in_country)
    OR ends_with(country, ' ' || within);

CREATE OR REPLACE TABLE proposals AS
SELECT id, first(id) OVER (PARTITION BY name ORDER BY is_usual DESC, documents DESC, id) AS target,
    true AS takes_label, 'the well-known town of that name' AS reason
FROM well_known QUALIFY id != target;
