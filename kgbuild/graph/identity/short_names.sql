-- A short name joins its only candidate, where the documents give a reason.
--
-- `forms` has what each entity could be called for short. The forms of the best rank are the
-- candidates. One with no reason of its own needs a neighbour that the two share.

CREATE TABLE forms (target INT, segment TEXT, form TEXT, rank INT, what TEXT, reason TEXT);
CREATE MACRO initials(name) AS regexp_replace(name, '(\S)\S* ?', '\1', 'g');
CREATE MACRO no_middle(name) AS regexp_replace(name, '^(\S+) .* (\S+)$', '\1 \2');
CREATE MACRO core(name) AS regexp_replace(name, description(), '');

INSERT INTO forms
SELECT id, segment, unnest([initials(name), initials(regexp_replace(name, small_word(), '', 'g'))]),
    3, 'an acronym', NULL
FROM roots WHERE kind = 'organisation' AND contains(name, ' ') AND NOT is_local;

INSERT INTO forms
SELECT id, segment, unnest([core(name), split_part(name, ' ', 1)]), 2, 'a short name', NULL
FROM roots WHERE kind = 'organisation' AND contains(name, ' ') AND NOT is_local;

-- "Walt Disney Company" is "Disney" for short, but "Bank of Spain" is not "Spain".
INSERT INTO forms
SELECT id, segment, split_part(core(name), ' ', 2), 2, 'a short name', NULL
FROM roots WHERE kind = 'organisation' AND regexp_full_match(core(name), '\S+ \S+') AND NOT is_local;

-- A person without the middle names, or with their initial, or by a nickname.
CREATE OR REPLACE TABLE step AS
SELECT id, name, split_part(name, ' ', 1) AS given FROM roots
WHERE kind = 'person' AND regexp_matches(name, '^\S\S+ ') AND NOT regexp_matches(name, generation())
    AND NOT contains(name, ' and ') AND NOT is_local;

INSERT INTO forms
SELECT id, 'person', unnest([no_middle(name), regexp_replace(name, '^(\S+) (\S).* (\S+)$', '\1 \2 \3')]),
    2, 'a name less its middle', NULL
FROM step WHERE regexp_matches(name, ' .* ');

INSERT INTO forms
SELECT id, 'person', nickname || unnest([name, no_middle(name)])[length(given) + 1:], 2, 'a nickname', NULL
FROM step JOIN nicknames USING (given);

CREATE OR REPLACE TABLE step AS
SELECT root, segment, kind, name, in_capitals,
    if(kind = 'organisation', regexp_replace(alias, legal_form(), ''), alias) AS form
FROM aliases JOIN things USING (id) 
WHERE NOT is_local AND kind != 'place' AND (kind != 'person' OR contains(alias, ' ') AND NOT contains(name, ' and '));

-- Everyday words and the parties of a contract mean something else in each document.
INSERT INTO forms
SELECT root, segment, form,
    if(kind != 'person' AND (in_capitals OR contains(form, ' ') OR ends_with(core(name), form)), 1, 2), 'an alias',
    CASE WHEN length(form) > 2 AND NOT regexp_matches(form, party()) AND (
        in_capitals OR NOT list_has_all((SELECT list(word) FROM common_words), string_split(form, ' '))
    ) THEN 'a document gives it that name' END
FROM step SEMI JOIN (SELECT segment, name AS form FROM roots) USING (segment, form) WHERE form != name;

INSERT INTO forms
SELECT id, segment, name, 1, 'a town without its region', NULL FROM roots WHERE within != '' AND kind = 'place';

CREATE TABLE shorts AS
SELECT id, segment, name AS form, label = upper(label) AS in_capitals, documents FROM roots
WHERE within = '' AND NOT is_local AND NOT (kind = 'place' AND name IN (FROM regions));

CREATE OR REPLACE TABLE step AS
SELECT id, form, documents, target, rank, what, reason FROM forms JOIN shorts USING (segment, form)
WHERE id != target AND (in_capitals OR what != 'an acronym');

-- The rest is for when step has rows.

CREATE TABLE candidates AS FROM step
QUALIFY rank = min(rank) OVER (PARTITION BY id);

-- One "London, Ontario" is no rival of a well-known town that twice as many documents name.
CREATE OR REPLACE TABLE step AS
SELECT c.id, target, t.documents, target IN (SELECT id FROM well_known) AS is_known
FROM candidates c JOIN things t ON t.id = target AND t.kind = 'place';

DELETE FROM candidates WHERE (id, target) IN (
    SELECT (id, target) FROM step QUALIFY NOT is_known AND sum(documents) FILTER (is_known) OVER (PARTITION BY id)
        >= 2 * sum(documents) FILTER (NOT is_known) OVER (PARTITION BY id));

-- For "Ann Roe", "Ann B. Roe" is no rival of "Ann Beth Roe".
CREATE OR REPLACE TABLE step AS
SELECT c.id, c.target, fuller.target AS fullest FROM candidates c JOIN candidates fuller ON fuller.id = c.target
WHERE fuller.what IN ('a name less its middle', 'a nickname');

DELETE FROM candidates WHERE (id, target) IN (
    SELECT (id, target) FROM step WHERE (id, fullest) IN (SELECT (id, target) FROM candidates));

CREATE OR REPLACE TABLE candidates AS FROM candidates
QUALIFY min(target) OVER (PARTITION BY id) = max(target) OVER (PARTITION BY id)
    AND row_number() OVER (PARTITION BY id ORDER BY reason NULLS LAST, what) = 1;

-- A first word may be the parent's name: "Sony" is not "Sony Canada", nor the far rarer "Sony Music".
CREATE TABLE first_words AS
SELECT c.id, c.documents > 3 * t.documents OR t.name[length(form) + 2:] IN (FROM regions) AS is_parent
FROM candidates c JOIN things t ON t.id = c.target
WHERE c.rank = 2 AND t.kind = 'organisation' AND NOT ends_with(core(t.name), c.form);

DELETE FROM candidates WHERE id IN (SELECT id FROM first_words WHERE is_parent);

-- "Paris" is in France, whatever other Paris the documents name.
UPDATE candidates SET reason = 'the well-known town of that name' WHERE target IN (SELECT id FROM well_known);

DELETE FROM candidates
WHERE target IN (SELECT id FROM things WHERE kind = 'place' EXCEPT SELECT id FROM well_known)
    AND form IN (SELECT place FROM gazetteer WHERE list = 'known town');

CREATE OR REPLACE TABLE step AS
SELECT c.id, t.within, s.term, c.documents FROM candidates c
JOIN things t ON t.id = c.target AND t.within != '' JOIN things s ON s.id = c.id WHERE c.reason IS NULL;

CREATE OR REPLACE TABLE step AS
SELECT DISTINCT id, within, documents, content FROM step JOIN named USING (term);

CREATE OR REPLACE TABLE step AS
SELECT id FROM step SEMI JOIN (
    SELECT content, unnest([name, within]) AS within
    FROM named JOIN (SELECT term, name, within FROM things WHERE kind = 'place') USING (term)
) USING (content, within) GROUP BY id, documents HAVING 2 * count(*) >= documents;

UPDATE candidates SET reason = 'its documents name that region' WHERE id IN (FROM step);

CREATE OR REPLACE TABLE step AS
SELECT id, target, other FROM candidates JOIN neighbours USING (id) WHERE reason IS NULL;

-- A parent and its subsidiary have their products and their owner in common.
DELETE FROM step WHERE id IN (SELECT id FROM first_words) AND other IN (SELECT id FROM things WHERE segment = 'thing');

CREATE OR REPLACE TABLE step AS
SELECT step.id, min(step.other) AS other
FROM step SEMI JOIN neighbours n ON n.id = target AND n.other = step.other GROUP BY ALL;

UPDATE candidates c SET reason = 'both have a fact with ' || label
FROM step JOIN things t ON t.id = step.other WHERE step.id = c.id;

CREATE OR REPLACE TABLE proposals AS
SELECT id, target, true AS takes_label, what || ', and ' || reason AS reason FROM candidates WHERE reason IS NOT NULL;
