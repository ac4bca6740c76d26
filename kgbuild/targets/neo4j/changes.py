"""Which documents a load has to write or remove. Leaves the tables `changed` and `gone`."""

import logging
import re
from collections.abc import Container

from kgbuild.errors import KgbuildError
from kgbuild.graph.corrections.additions import ADDED
from kgbuild.graph.graph import Graph
from kgbuild.graph.sql import Database
from kgbuild.io.neo4j import Connection
from kgbuild.targets.settings import WriteSettings

log = logging.getLogger(__name__)

_STORED = """
MATCH (d:Document) WHERE d.kg_id STARTS WITH $corpus + ':'
RETURN d.kg_id, d.document, d.file, d.document_date_text, d.fields, d.kg_digest,
    COUNT { (d)-[:MENTIONS]->() } + COUNT { (d)<-[:STATED_IN]-() }"""
_TABLE = "SELECT id_of_document(corpus, copy, document) FROM graph.documents WHERE doc = 0"
_COLUMNS = "kg_id TEXT, fields TEXT, kg_digest TEXT, links BIGINT, unread BOOL, in_period BOOL"
# A document with too few links has lost some to a deletion by hand.
_COMPARE = """
CREATE TABLE changed AS
SELECT d.*, s.links AS stored_links, s.fields AS stored_fields
FROM documents d LEFT JOIN stored s USING (kg_id)
WHERE d.kg_digest IS DISTINCT FROM s.kg_digest OR s.links < d.links;

CREATE TABLE gone AS
SELECT kg_id, fields, links, unread FROM stored ANTI JOIN listed USING (kg_id)
WHERE kg_digest IS NOT NULL AND in_period"""
_PART = re.compile("[/#]")  # what follows the path of a folder, an archive or a file of records


def refuse_empty_corpora(graph: Graph) -> None:
    """An unmounted disk looks just like a corpus whose documents were all deleted."""
    listed = graph.listed_corpora()
    empty = [name for corpus, name in graph.sources.items() if corpus not in listed]
    if empty:
        raise KgbuildError(
            f"--prune: {', '.join(empty)} lists no document, so all of its documents would be "
            "removed. Neo4j was left as it was.\nCheck the corpus's path, or run without --prune."
        )


def compare(db: Database, connection: Connection, graph: Graph, settings: WriteSettings) -> None:
    """A run with a period says nothing of other dates, even where their documents were deleted."""
    db.load("stored", _COLUMNS, [])
    why_not = graph.period.why_not
    for corpus in graph.sources:
        unread = {path.rstrip("/") for owner, path in settings.unread if owner == corpus}
        holders = {path[: cut.start()] for path in unread for cut in _PART.finditer(path)}
        rows = (
            (kg_id, *rest, _is_unread(document, file, unread, holders), not why_not(date))
            for kg_id, document, file, date, *rest in connection.read(_STORED, corpus=corpus)
        )
        db.load("stored", _COLUMNS, rows)
    # This run's table of corrections replaces its earlier self, and leaves any other table alone.
    for (own,) in db.execute(_TABLE):
        tables = connection.read(_STORED, corpus=ADDED)
        db.load(
            "stored", _COLUMNS, ((own, *row[4:], False, True) for row in tables if row[0] == own)
        )
    db.execute(_COMPARE)
    spare = "DELETE FROM gone WHERE unread OR NOT (? OR starts_with(kg_id, ?))"
    ((spared,),) = db.execute(spare, [settings.prune, ADDED])
    if spared and settings.prune:
        log.warning("--prune kept %d documents that this run's skips may account for.", spared)


def _is_unread(document: str, file: str, unread: Container[str], holders: Container[str]) -> bool:
    """Whether this run's skips may be why the document is missing from it."""
    for path in (document, file):
        if path in unread or any(path[: cut.start()] in unread for cut in _PART.finditer(path)):
            return True
    # A record with an id of its own may be any broken line of its file, or member of its archive.
    return file in holders and not document.startswith((f"{file}/", f"{file}#"))
