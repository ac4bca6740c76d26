-- A row for each entity that some fact names, under a number. `root` is the one that it has joined.

CREATE TABLE stated AS SELECT subject AS term FROM claims UNION SELECT object FROM claims;

-- Most of `named` is there for findings that the threshold has left out.
CREATE TABLE spoken_of AS
SELECT term, key, linked, type, label, names FROM named SEMI JOIN stated USING (term) WHERE datatype = '';

CREATE OR REPLACE TABLE step AS
SELECT term, key, linked, type, label, count(*) AS uses FROM spoken_of WHERE key IS NOT NULL GROUP BY ALL;

CREATE OR REPLACE TABLE step AS
SELECT * EXCLUDE (uses), sum(uses) OVER (PARTITION BY term)::INT AS documents FROM step
QUALIFY row_number() OVER (
    PARTITION BY term ORDER BY length(label) > 6 AND label = upper(label), uses DESC, label, type, key, linked
) = 1;

CREATE OR REPLACE TABLE step AS SELECT row_number() OVER (ORDER BY term)::INT AS id, * FROM step;

CREATE TABLE things AS
WITH keyed AS (
    SELECT *, if(starts_with(term, getvariable('base')) AND NOT linked,
        term[length(getvariable('base')) + 1:], key) AS path
    FROM step JOIN kinds USING (type)
), spelt AS (
    SELECT *, regexp_matches(path, '\.[0-9a-f]{10}$') AS is_local, key_part(path, 1) AS written FROM keyed
)
SELECT id, id AS root, term, type, label, documents, kind, is_local, written,
    split_part(path, '/', 1) AS segment,
    if(kind = 'organisation', regexp_replace(written, legal_form(), ''), written) AS name,
    if(is_local OR NOT contains(path, '.'), '', key_part(path, 2)) AS within, NULL::TEXT AS usual,
    linked OR contains(path, '~') OR NOT starts_with(term, getvariable('base')) AS is_fixed,
    term IN (FROM whole) AS is_chosen, NULL::TEXT AS reason, false AS takes_label
FROM spelt;

UPDATE things SET name = value FROM gazetteer WHERE kind = 'place' AND list = 'usual name' AND place = name
    AND (within = '' OR value NOT IN (FROM regions));
UPDATE things SET within = value FROM gazetteer WHERE list IN ('usual name', 'abbreviation') AND place = within;

CREATE OR REPLACE TABLE step AS SELECT DISTINCT subject, object FROM claims WHERE datatype = '';
CREATE OR REPLACE TABLE step AS SELECT id, object FROM step JOIN things ON term = subject;
CREATE TABLE edges AS SELECT step.id AS a, things.id AS b FROM step JOIN things ON term = object;

CREATE TABLE dated AS SELECT id, hash(relation) AS relation, year FROM years JOIN things USING (term) WHERE is_sure;

CREATE TABLE kept_apart AS
SELECT line, s.id AS a, o.id AS b FROM (
    FROM apart UNION ALL SELECT NULL, iri, other FROM decisions WHERE starts_with(reason, 'parted')
) JOIN things s ON s.term = subject JOIN things o ON o.term = object;

-- "Corbel SAS" and "Corbel Inc." are two where one text has both.
CREATE OR REPLACE TABLE step AS SELECT content, form, id, name FROM incorporated JOIN things USING (term);

INSERT INTO kept_apart
SELECT DISTINCT NULL, a.id, b.id FROM step a JOIN step b USING (content, name) WHERE a.id < b.id AND a.form != b.form;

-- Each of the documents' other names for an entity.
CREATE OR REPLACE TABLE step AS
SELECT DISTINCT term, alias FROM (SELECT term, label, unnest(names) AS alias FROM spoken_of)
WHERE alias != label OR contains(alias, ' ') AND regexp_matches(plain(alias), womans_title() || '|' || mans_title());
CREATE TABLE aliases AS SELECT id, plain(alias) AS alias, alias = upper(alias) AS in_capitals FROM step JOIN things USING (term);

CREATE VIEW roots AS FROM things WHERE id = root;

-- The neighbours that two entities would not share by chance: no region, and no much named place.
CREATE TABLE neighbours AS SELECT a AS id, b AS other FROM edges UNION ALL SELECT b, a FROM edges;

DELETE FROM neighbours WHERE other IN (
    SELECT id FROM things WHERE kind = 'place' AND (
        documents > 20 OR within = '' AND name IN (SELECT place FROM gazetteer WHERE list IN ('region', 'abbreviation'))));
