-- "British Labour Party" joins the Labour Party whose documents put it in that country.

CREATE OR REPLACE TABLE step AS
SELECT id, term, unnest(list_filter(
    list_transform([1, 2], lambda n: [array_to_string(string_split(name, ' ')[:n], ' '),
        array_to_string(string_split(name, ' ')[n + 1:], ' ')]),
    lambda parts: regexp_matches(parts[2], national_body())
)) AS parts FROM roots WHERE ends_with(name, ' party');

-- The rest is for when step has rows.

CREATE OR REPLACE TABLE step AS
SELECT id, parts[2] AS name, value AS mark FROM step JOIN gazetteer ON list = 'adjective' AND place = parts[1];

CREATE OR REPLACE TABLE proposals AS
SELECT step.id, min(t.root) AS target, true AS takes_label, 'the party of that name in its country' AS reason
FROM (SELECT DISTINCT content, term, mark FROM marks WHERE relation = 'country') m
LEFT JOIN parted USING (content, term)
JOIN things t ON t.term = coalesce(new_term, m.term) JOIN step USING (name, mark) GROUP BY ALL;
