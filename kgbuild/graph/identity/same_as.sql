-- Gives each of `namings` the other IRIs that its entity had: its own key's, and an earlier version's.

CREATE OR REPLACE TABLE step AS
SELECT * FROM (
    SELECT doc, entity, iri, unnest(list_distinct(list_append(former, own))) AS other FROM namings
    WHERE own != iri OR len(former) > 0
) ANTI JOIN namings n ON n.iri = other;

-- An IRI that stood for several entities leads to the one that most documents meant by it.
CREATE TABLE same_as AS
SELECT iri, other FROM (SELECT iri, other, count(*) AS uses FROM step GROUP BY ALL)
QUALIFY row_number() OVER (PARTITION BY other ORDER BY uses DESC, iri) = 1;

INSERT INTO decisions
SELECT iri, other, 'renamed: its IRI in an earlier version' FROM same_as ANTI JOIN decisions USING (iri, other);

CREATE OR REPLACE TABLE step AS FROM step SEMI JOIN same_as USING (iri, other);

CREATE OR REPLACE TABLE step AS
SELECT doc, entity, list(other) OVER in_order AS same_as FROM step
WINDOW in_order AS (
    PARTITION BY doc, entity ORDER BY other ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
QUALIFY row_number() OVER in_order = 1;

CREATE OR REPLACE TABLE namings AS
SELECT * EXCLUDE (entity, own, former) FROM namings LEFT JOIN step USING (doc, entity);
