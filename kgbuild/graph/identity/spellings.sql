-- Names that differ only in accents, punctuation, "&" or a legal form, and places' other names.

CREATE OR REPLACE TABLE step AS
SELECT id, written, kind, first(id) OVER by_worth AS target
FROM things WHERE NOT is_fixed AND NOT is_local AND name != ''
WINDOW by_worth AS (
    PARTITION BY segment, rtrim(name || ' ' || within)
    ORDER BY is_chosen DESC, kind = 'place' AND name != written, within = '',
        if(kind = 'place', length(term), 0) DESC, documents DESC, id DESC
) QUALIFY id != target;

CREATE OR REPLACE TABLE proposals AS
SELECT step.id, target,
    t.is_chosen OR t.label != strip_accents(t.label) OR step.kind = 'place' AND step.written != t.written
        AS takes_label,
    CASE WHEN step.written = t.written THEN 'another spelling'
        WHEN step.kind = 'place' THEN 'another name of the place'
        ELSE 'the same name but for its legal form' END AS reason
FROM step JOIN things t ON t.id = target;
