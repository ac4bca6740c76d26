"""A graph as one Parquet file, which a later run compares its own with. `snapshot.sql` makes it.

It also holds what earlier runs had from the documents that this run left out.
"""

from pathlib import Path

from kgbuild.graph.corrections.additions import ADDED
from kgbuild.graph.graph import Graph
from kgbuild.graph.sql import script

_EARLIER = """CREATE TABLE earlier AS
SELECT * EXCLUDE (file_row_number), file_row_number AS piece
FROM read_parquet(?, file_row_number = true, hive_partitioning = false)"""
_NO_EARLIER = "CREATE TABLE earlier AS SELECT *, 0 AS piece FROM pieces LIMIT 0"
# The date that a document had counts too, since it may have been deleted while it was left out.
# The table of corrections has no date, and yet is in every period.
_CARRIED = f"""
CREATE OR REPLACE TABLE step AS
SELECT piece, corpus, document, content, subject, object FROM earlier
WHERE corpus != '{ADDED}' AND (coalesce(date, '') IN (SELECT date FROM outside)
    OR content IN (SELECT content FROM absent)
    OR (corpus, document) IN (SELECT (corpus, document) FROM absent));

CREATE OR REPLACE TABLE step AS FROM step ANTI JOIN documents USING (corpus, document, content);

INSERT INTO carried SELECT piece FROM step;

-- A fact that was copied from the input graph stays with its subject.
CREATE OR REPLACE TABLE step AS
FROM (SELECT subject FROM step UNION SELECT object FROM step) ANTI JOIN namings ON iri = subject;

INSERT INTO carried SELECT piece FROM earlier SEMI JOIN step USING (subject) WHERE content IS NULL;
DROP TABLE step"""
_WRITE = """COPY (
    FROM pieces UNION ALL SELECT * EXCLUDE (piece) FROM earlier SEMI JOIN carried USING (piece)
) TO $path (FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 20000, KV_METADATA {note: $note})"""


def write_snapshot(graph: Graph, earlier: Path | None, path: Path, note: str) -> None:
    """Leaves `pieces`, `earlier` and `carried` in the schema `history`. `note` is metadata."""
    with graph.db.within("history") as db:
        db.execute(script("snapshot"))
        if earlier:
            db.execute(_EARLIER, [str(earlier)])
        else:
            db.execute(_NO_EARLIER)
        if earlier and graph.is_partial():
            dates = db.execute("SELECT DISTINCT coalesce(date, '') FROM earlier")
            db.load("outside", "date TEXT", (row for row in dates if graph.period.why_not(*row)))
            db.execute(_CARRIED)
        db.connection.execute(_WRITE, {"path": str(path), "note": note})
