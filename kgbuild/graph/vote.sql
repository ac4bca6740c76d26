-- From `namings` to `nodes`: each entity's type, label, aliases and other IRIs. A merge and a Neo4j load both
-- run it, so the two cannot differ. It is cut into steps for the reason that merge.sql gives.

-- The commonest type and label win, but a label in capitals only where there is no other.
CREATE OR REPLACE TABLE step AS SELECT iri, type, type_iri, count(*) AS uses FROM namings GROUP BY ALL;

CREATE TABLE node_types AS
FROM step QUALIFY row_number() OVER (PARTITION BY iri ORDER BY uses DESC, type) = 1;

CREATE OR REPLACE TABLE step AS SELECT iri, label, count(*) AS uses FROM namings GROUP BY ALL;

CREATE TABLE node_labels AS
FROM step QUALIFY row_number() OVER (
    PARTITION BY iri
    ORDER BY length(label) > 6 AND label = upper(label), uses DESC, length(label) DESC, label
) = 1;

CREATE OR REPLACE TABLE step AS SELECT DISTINCT iri, unnest(names) AS name FROM namings;

CREATE OR REPLACE TABLE step AS
SELECT iri, name FROM step JOIN node_labels USING (iri) WHERE name != label;

CREATE OR REPLACE TABLE step AS
SELECT iri, list(name) OVER by_name AS aliases FROM step
WINDOW by_name AS (
    PARTITION BY iri ORDER BY name ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
QUALIFY row_number() OVER by_name = 1;

CREATE OR REPLACE TABLE step AS SELECT iri, label, aliases FROM node_labels LEFT JOIN step USING (iri);

CREATE TABLE nodes AS
SELECT iri, label, type, type_iri, coalesce(aliases, []) AS aliases FROM node_types JOIN step USING (iri);

CREATE OR REPLACE TABLE step AS SELECT DISTINCT iri, unnest(same_as) AS other FROM namings;

CREATE OR REPLACE TABLE step AS
SELECT iri, list(other) OVER in_order AS same_as FROM step
WINDOW in_order AS (
    PARTITION BY iri ORDER BY other ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
QUALIFY row_number() OVER in_order = 1;

CREATE OR REPLACE TABLE nodes AS FROM nodes LEFT JOIN step USING (iri);

DROP TABLE step;
