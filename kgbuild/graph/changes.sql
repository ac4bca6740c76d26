-- Finds, for each piece of `earlier`, the facts of this graph that it has become. Reads the tables
-- that snapshot.py leaves. It is cut into steps for the reason that merge.sql gives.

CREATE TABLE numbered AS
SELECT row_number() OVER () AS fact, subject, predicate, object, datatype FROM facts;

CREATE TABLE stated AS
SELECT fact, subject, predicate, object, datatype, content, subject_key, object_key, qualifiers
FROM pieces JOIN numbered USING (subject, predicate, object, datatype);

-- A relation such as "spouse" is written in the order of its IRIs, which a new IRI can turn round.
INSERT INTO stated
SELECT fact, object, predicate, subject, datatype, content, object_key, subject_key, qualifiers
FROM stated WHERE predicate IN (SELECT predicate FROM rules WHERE one_way);

-- First, the same text still says the same, whatever its entities are now called.
CREATE TABLE became AS
SELECT piece, fact FROM earlier JOIN stated USING (content, subject_key, predicate, object_key, datatype);

-- Failing that, another text says it of entities that share a handle with the earlier ones.
CREATE TABLE lost AS
SELECT piece, subject, predicate, object, datatype FROM earlier ANTI JOIN became USING (piece);

-- A lone surname's key ends in a digest of its text, which an edit changes. Its document stands in.
CREATE MACRO handles(iri, key, document) AS
[iri, regexp_replace(key, '\.[0-9a-f]{10}$', ' ' || md5(document))];

CREATE MACRO handles_in(name) AS TABLE
SELECT subject AS iri, unnest(handles(subject, subject_key, document)) AS handle FROM query_table(name)
UNION ALL
SELECT object, unnest(handles(object, object_key, document)) FROM query_table(name) WHERE datatype = '';

CREATE OR REPLACE TABLE step AS SELECT subject AS iri FROM lost UNION SELECT object FROM lost;
CREATE TABLE old_handles AS FROM handles_in('earlier') SEMI JOIN step USING (iri);
CREATE OR REPLACE TABLE old_handles AS SELECT DISTINCT iri AS old, handle FROM old_handles;

CREATE OR REPLACE TABLE step AS
FROM (FROM handles_in('pieces') UNION ALL SELECT iri, unnest(same_as) FROM nodes)
SEMI JOIN old_handles USING (handle);

CREATE OR REPLACE TABLE step AS SELECT DISTINCT * FROM step;
CREATE TABLE renamed AS SELECT DISTINCT old, iri FROM old_handles JOIN step USING (handle);

CREATE OR REPLACE TABLE step AS
SELECT piece, s.iri AS subject, predicate, coalesce(o.iri, object) AS object, datatype
FROM lost JOIN renamed s ON s.old = subject LEFT JOIN renamed o ON o.old = if(datatype = '', object, NULL);

CREATE OR REPLACE TABLE stated AS SELECT DISTINCT * EXCLUDE (content, subject_key, object_key) FROM stated;
INSERT INTO became SELECT piece, fact FROM step JOIN stated USING (subject, predicate, object, datatype);

-- An earlier fact is removed if no piece of it has become a fact, or was carried on.
CREATE OR REPLACE TABLE step AS
SELECT subject, predicate, object, datatype FROM earlier
SEMI JOIN (SELECT piece FROM became UNION ALL FROM carried) USING (piece);

CREATE TABLE removed AS FROM earlier ANTI JOIN step USING (subject, predicate, object, datatype);

-- What the evidence said of each fact's spells before, and what it says now.
CREATE OR REPLACE TABLE step AS
SELECT fact, qualifiers, true AS before, piece IN (FROM carried) AS now
FROM became JOIN earlier USING (piece)
UNION ALL SELECT fact, qualifiers, false, true FROM stated;

CREATE TABLE sayings AS
SELECT fact, qualifiers, bool_or(before) AS before, bool_or(now) AS now FROM step GROUP BY ALL;

CREATE OR REPLACE TABLE step AS
SELECT fact FROM sayings GROUP BY fact
HAVING NOT bool_or(before) OR bool_or(qualifiers IS NOT NULL AND before != now);

CREATE OR REPLACE TABLE sayings AS FROM sayings SEMI JOIN step USING (fact);
CREATE TABLE suspects AS FROM numbered SEMI JOIN step USING (fact);
CREATE OR REPLACE TABLE sayings AS FROM suspects JOIN sayings USING (fact);

DROP TABLE step;
