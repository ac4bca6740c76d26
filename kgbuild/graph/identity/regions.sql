-- "Leeds, United Kingdom" joins "Leeds, England", if no other part of that country has a Leeds.

CREATE OR REPLACE TABLE step AS
SELECT name, value AS within, min(id) AS target
FROM roots JOIN gazetteer ON list = 'country of' AND place = within AND value != within
GROUP BY ALL HAVING count(*) = 1;

CREATE OR REPLACE TABLE proposals AS
SELECT id, target, true AS takes_label, 'the only town of that name in the country' AS reason
FROM roots JOIN step USING (name, within);
