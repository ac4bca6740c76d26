-- A lone surname joins the only person who has it: among those who share a neighbour with it, or
-- else in its folder.

CREATE TABLE people AS
SELECT id, root, term, is_local, regexp_extract(regexp_replace(name, generation(), ''), '\S+$') AS surname
FROM things WHERE kind = 'person' AND (is_local OR contains(name, ' '));

CREATE OR REPLACE TABLE people AS FROM people SEMI JOIN (FROM people WHERE is_local) USING (surname);

-- The rest is for when people has rows.

CREATE TABLE titled AS
SELECT root AS id, bool_or(regexp_matches(alias, womans_title()) OR is_womans) AS is_woman,
    bool_or(regexp_matches(alias, mans_title()) OR NOT is_womans) AS is_man
FROM (SELECT id, alias FROM aliases UNION ALL SELECT id, plain(label) FROM things WHERE kind = 'person')
JOIN people USING (id) LEFT JOIN given_names ON given = regexp_extract(alias, '^(\S+) ', 1) GROUP BY ALL;

-- In a large folder, being the only one of a name is chance.
CREATE OR REPLACE TABLE step AS
SELECT content, hash(corpus, regexp_replace(file, '[^/]*$', '')) AS folder FROM documents;
CREATE TABLE folders AS FROM step SEMI JOIN (SELECT folder FROM step GROUP BY ALL HAVING count(*) <= 200) USING (folder);

CREATE OR REPLACE TABLE step AS SELECT content, root, is_local, surname FROM people JOIN named USING (term);

CREATE TABLE circles AS
SELECT root, is_local, surname, 2 AS rank, folder AS circle FROM step JOIN folders USING (content)
UNION ALL
SELECT root, is_local, surname, 1, other FROM people JOIN neighbours n ON n.id = root;

CREATE OR REPLACE TABLE step AS
SELECT surname, rank, circle, min(root) AS low, max(root) AS high FROM circles WHERE NOT is_local GROUP BY ALL;

CREATE OR REPLACE TABLE step AS
SELECT root AS id, rank, min(low) AS target, max(high) AS high, min(circle) AS circle
FROM circles JOIN step USING (surname, rank, circle) WHERE is_local GROUP BY ALL;

CREATE OR REPLACE TABLE step AS FROM step QUALIFY rank = min(rank) OVER (PARTITION BY id) AND target = high;

-- "Mrs Quill" is more often the wife of a Quill who is named in full than that person.
CREATE OR REPLACE TABLE step AS
SELECT step.* FROM step LEFT JOIN titled own USING (id) LEFT JOIN titled other ON other.id = target
WHERE NOT coalesce(own.is_woman AND NOT coalesce(other.is_woman, false), false)
    AND NOT coalesce(own.is_man AND other.is_woman, false);

CREATE OR REPLACE TABLE proposals AS
SELECT step.id, target, true AS takes_label, 'a lone surname, and ' || if(
    rank = 1, 'both have a fact with ' || label, 'no one else in its folder has it'
) AS reason
FROM step LEFT JOIN things ON things.id::UBIGINT = if(rank = 1, circle, NULL);
