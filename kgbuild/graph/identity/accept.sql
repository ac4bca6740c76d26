-- Applies those of `proposals` against which nothing speaks.

DELETE FROM proposals WHERE id IN (SELECT id FROM things WHERE is_fixed OR is_chosen AND NOT is_local);

-- A candidate that is itself short for another leads on to that one.
UPDATE proposals p SET target = next.target FROM proposals next WHERE next.id = p.target;
DELETE FROM proposals WHERE target IN (SELECT id FROM proposals);

CREATE OR REPLACE TABLE planned AS
SELECT things.id, root, kind, coalesce(target, root) AS target FROM things LEFT JOIN proposals p ON p.id = root
WHERE root IN (SELECT id FROM proposals UNION ALL SELECT target FROM proposals);

-- A fact between two entities shows that they are two, and so does a correction.
CREATE OR REPLACE TABLE step AS
SELECT line, b, root, target FROM (FROM kept_apart UNION ALL SELECT NULL, * FROM edges)
JOIN planned ON id = a WHERE line IS NOT NULL OR kind != 'place';

CREATE OR REPLACE TABLE refused AS
SELECT if(p.root = p.target, step.root, p.root) AS id, line
FROM step JOIN planned p ON p.id = b AND p.target = step.target AND p.root != step.root;

CREATE OR REPLACE TABLE step AS
SELECT root, target, relation, min(year) AS early, max(year) AS late
FROM dated JOIN planned USING (id) WHERE kind != 'place' GROUP BY ALL;

INSERT INTO heeded SELECT line FROM refused WHERE line IS NOT NULL;

INSERT INTO refused SELECT root, NULL FROM (
    SELECT *, far_apart(min(late) OVER together, max(early) OVER together) AS clashes,
        max(early) FILTER (root = target) OVER together AS own_early,
        max(late) FILTER (root = target) OVER together AS own_late
    FROM step WINDOW together AS (PARTITION BY target, relation)
) WHERE clashes AND coalesce(far_apart(late, own_early) OR far_apart(own_late, early), true);

DELETE FROM proposals WHERE id IN (SELECT id FROM refused);

UPDATE things t SET root = p.target, reason = coalesce(t.reason, p.reason),
    takes_label = t.takes_label OR p.takes_label
FROM proposals p WHERE p.id = t.root;

UPDATE things t SET documents = t.documents + gained.documents FROM (
    SELECT target, sum(documents) AS documents FROM proposals JOIN things USING (id) GROUP BY ALL
) gained WHERE gained.target = t.id;

UPDATE neighbours n SET id = target FROM proposals p WHERE p.id = n.id;
UPDATE neighbours n SET other = target FROM proposals p WHERE p.id = n.other;
