-- "PA" joins Pennsylvania, where at least half of its documents write it after a town.

CREATE OR REPLACE TABLE step AS
SELECT s.id, s.term, s.documents, t.id AS target, t.name AS within
FROM (FROM roots JOIN gazetteer ON list = 'abbreviation' AND place = name WHERE kind = 'place' AND within = '') s
JOIN roots t ON t.name = s.value AND t.kind = 'place' AND t.within = '';

-- The rest is for when step has rows.

CREATE OR REPLACE TABLE step AS SELECT DISTINCT id, documents, target, within, content FROM step JOIN named USING (term);

CREATE OR REPLACE TABLE proposals AS
SELECT id, target, true AS takes_label, 'an abbreviation, written after a town' AS reason
FROM step SEMI JOIN (
    SELECT content, within FROM named JOIN (SELECT term, within FROM things WHERE within != '') USING (term)
) USING (content, within) GROUP BY id, target, documents HAVING 2 * count(*) >= documents;
