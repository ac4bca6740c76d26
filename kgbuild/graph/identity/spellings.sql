-- Names that differ only in accents, punctuation, "&", wording or a legal form, and places' other names.

CREATE OR REPLACE TABLE step AS
SELECT id, name, written, kind, first(id) OVER by_worth AS target
FROM things WHERE NOT is_fixed AND NOT is_local AND name != ''
WINDOW by_worth AS (
    PARTITION BY segment, rtrim(coalesce(usual, name) || ' ' || within)
    ORDER BY is_chosen DESC, kind = 'place' AND name != written, within = '',
        segment = 'thing' AND name IN (SELECT place FROM gazetteer WHERE list = 'known body'),
        if(kind = 'place', length(term), 0) DESC, documents DESC, id DESC
) QUALIFY id != target;

CREATE OR REPLACE TABLE proposals AS
SELECT step.id, target,
    t.is_chosen OR t.label != strip_accents(t.label) OR step.kind = 'place' AND step.written != t.written
        OR step.name != t.name AS takes_label,
    CASE WHEN step.written = t.written THEN 'another spelling'
        WHEN step.kind = 'place' THEN 'another name of the place'
        WHEN step.name != t.name THEN 'another wording of the name'
        ELSE 'the same name but for its legal form' END AS reason
FROM step JOIN things t ON t.id = target;
