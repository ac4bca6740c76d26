-- "British Labour Party" joins the Labour Party whose documents put it in that country.

CREATE OR REPLACE TABLE step AS
SELECT DISTINCT root AS id, body AS name, owner AS mark FROM owned JOIN things USING (id)
WHERE regexp_matches(body, national_body());

-- The rest is for when step has rows.

CREATE OR REPLACE TABLE proposals AS
SELECT step.id, min(t.root) AS target, true AS takes_label, 'the party of that name in its country' AS reason
FROM (SELECT DISTINCT content, term, mark FROM marks WHERE relation = 'country') m
LEFT JOIN parted USING (content, term)
JOIN things t ON t.term = coalesce(new_term, m.term) JOIN step USING (name, mark) GROUP BY ALL;
