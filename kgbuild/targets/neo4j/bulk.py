"""Writes a folder for `neo4j-admin database import`. It gives the graph that a load would."""

from pathlib import Path

import duckdb

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.graph.graph import Graph
from kgbuild.graph.sql import Database
from kgbuild.io import storage
from kgbuild.io.outputs import is_import_folder, replace_folder
from kgbuild.targets.neo4j import schema
from kgbuild.targets.neo4j.identifiers import field_key
from kgbuild.targets.neo4j.spells import spell_rows
from kgbuild.targets.neo4j.staging import staged
from kgbuild.targets.settings import WriteSettings

_NODES = ("entities", "literals", "documents", "spells", "predicates", "format")
_RELATIONSHIPS = ("facts", "literal_facts", "mentions", "evidence", "has_spell")
_FILES = {f"{name}.csv" for name in _NODES + _RELATIONSHIPS} | {
    "documents.header.csv",
    "constraints.cypher",
    "import.sh",
    "import.report",  # neo4j-admin's
}
# The importer drops an empty list.
_NO_ALIASES = """MATCH (e:Entity) WHERE e.kg_label IS NOT NULL AND e.aliases IS NULL
CALL (e) { SET e.aliases = [] } IN TRANSACTIONS"""
_SCRIPT = """\
#!/bin/sh
# Usage: sh import.sh [DATABASE] [more options of neo4j-admin]
# Stop Neo4j first. The database must not exist yet. Then start Neo4j, and run:
#   cypher-shell -f constraints.cypher
set -e
cd "$(dirname "$0")"
exec neo4j-admin database import full "$@" \\
  --multiline-fields=true --array-delimiter=U+{delimiter:04X} \\
  {files}
"""


def check(folder: str) -> None:
    """Refuse a place where replacing the folder would destroy anything but an earlier export."""
    if storage.is_remote(folder):
        raise UsageError(
            f"{storage.shown(folder)}: Neo4j's import files go to a local folder.\n"
            "Write them here, and then copy them."
        )
    path = storage.local_path(folder)
    if path.exists() and not path.is_dir():
        raise UsageError(f"{folder}: it is a file.\nName a folder for Neo4j's import files.")
    held = {entry.name for entry in path.glob("[!.]*")}
    if others := sorted(held - _FILES if is_import_folder(path) else held):
        raise UsageError(
            f"{folder}: it holds {others[0]}, which kgbuild did not write.\n"
            "Move that away, or name a new folder."
        )
    for file in (path.with_name(f"{path.name}.partial"), *(path / name for name in sorted(held))):
        storage.check_writable(str(file), "Neo4j's import files")


def write(graph: Graph, folder: str, settings: WriteSettings) -> None:
    """All evidence is written, whatever `settings` says, so that later loads can build on it."""
    check(str(folder))
    target = storage.local_path(str(folder))
    try:
        with storage.partial_beside(target, Path.mkdir) as scratch:
            (new := scratch / "new").mkdir()
            with staged(graph, {}, settings) as db:
                _fill(db, new)
            replace_folder(new, target, _FILES, scratch / "old")
    except (OSError, duckdb.IOException) as error:
        raise KgbuildError(
            f"{folder}: cannot write Neo4j's import files ({error}).\n"
            "Remove the cause and run the same command again."
        ) from error


def _fill(db: Database, folder: Path) -> None:
    qualified = db.rows("SELECT subject, fact_id, qualifiers FROM facts WHERE qualifiers NOT NULL")
    columns = ", ".join(f'"{name}" TEXT' for name in (*schema.SPELL, "subject"))
    db.load("spells", columns, spell_rows(qualified))
    delimiter = _array_delimiter(db)
    kept = db.rows("SELECT DISTINCT unnest(json_keys(fields)) FROM documents ORDER BY 1")
    fields = [name for (name,) in kept]
    for name, query in _queries(db, delimiter, fields).items():
        path = str(folder / f"{name}.csv")
        db.connection.sql(query).write_csv(path, header=name != "documents", quoting="force")
    # A file of its own, since DuckDB would rename the headings of fields that differ only in case.
    typed = (f"{name}:{kind}" for name, kind in schema.DOCUMENT.items())
    headings = [":ID(Document)", ":LABEL", *typed, *map(field_key, fields)]
    (folder / "documents.header.csv").write_text(",".join(headings) + "\n", encoding="utf-8")
    # Neo4j 2026 fails on a path that names no folder.
    files = [f"--nodes=./{name}.csv" for name in _NODES if name != "documents"]
    files += ["--nodes=./documents.header.csv,./documents.csv"]
    files += [f"--relationships=./{name}.csv" for name in _RELATIONSHIPS]
    script = _SCRIPT.format(delimiter=delimiter, files=" \\\n  ".join(files))
    (folder / "import.sh").write_text(script, encoding="utf-8", newline="\n")
    afterwards = (*schema.CONSTRAINTS, _NO_ALIASES, schema.NAME_INDEX)
    statements = "".join(f"{statement};\n" for statement in afterwards)
    (folder / "constraints.cypher").write_text(statements, encoding="utf-8", newline="\n")


def _array_delimiter(db: Database) -> int:
    """The importer cannot escape it, so it is a character that no name holds."""
    names = "SELECT unnest(names) FROM mentions UNION ALL SELECT unnest(aliases) FROM entities"
    holds = f"SELECT 1 FROM ({names}) AS _(name) WHERE contains(name, chr(?::INT)) LIMIT 1"
    candidates = (0x1F, *range(0xE000, 0xF900))  # the unit separator, then private use
    return next(code for code in candidates if not list(db.rows(holds, [code])))


def _queries(db: Database, delimiter: int, fields: list[str]) -> dict[str, str]:
    def select(properties: schema.Properties) -> str:
        return ", ".join(
            f'array_to_string("{name}", chr({delimiter})) AS "{name}:{kind}"'
            if kind.endswith("[]")
            else f'"{name}" AS "{name}:{kind}"'
            for name, kind in properties.items()
        )

    def facts(space: str, condition: str) -> str:
        return f"""SELECT subject AS ":START_ID(Entity)", target AS ":END_ID({space})",
            relationship_type AS ":TYPE", {select(schema.FACT)}
        FROM facts JOIN predicates USING (predicate, label)
        WHERE {condition} ORDER BY subject, fact_id"""

    # The names of fields reach the query through a table, never as part of its text.
    db.load("kept", "place INT, name TEXT", enumerate(fields))
    kept = "".join(
        f""", json_transform(fields, '"MAP(TEXT, TEXT)"')
            [(SELECT name FROM kept WHERE place = {place})] AS field_{place}"""
        for place in range(len(fields))
    )
    document = "JOIN (SELECT doc, kg_id FROM documents) USING (doc)"
    return {
        "entities": f"""SELECT iri AS ":ID(Entity)", {select(schema.ENTITY)},
            'Entity' || chr({delimiter}) || kg_label AS ":LABEL"
            FROM entities ORDER BY iri""",
        "literals": f"""SELECT kg_id AS ":ID(Literal)", {select(schema.LITERAL)},
            'Literal' AS ":LABEL" FROM literals ORDER BY kg_id""",
        "documents": f"""SELECT kg_id AS id, 'Document', {schema.columns(schema.DOCUMENT)} {kept}
            FROM documents ORDER BY doc""",
        "predicates": """SELECT predicate, label AS original_label, relationship_type,
            'Predicate' AS ":LABEL" FROM predicates SEMI JOIN facts USING (predicate)
            ORDER BY predicate""",
        "format": f"""SELECT 'graph' AS kg_id, {schema.FORMAT} AS "format:long",
            'Kgbuild' AS ":LABEL" """,
        "facts": facts("Entity", "NOT is_literal"),
        "literal_facts": facts("Literal", "is_literal"),
        "mentions": f"""SELECT kg_id AS ":START_ID(Document)", iri AS ":END_ID(Entity)",
            'MENTIONS' AS ":TYPE", {select(schema.MENTION)}
            FROM mentions {document} ORDER BY doc, iri, name, names, kg_type,
                kg_same_as""",
        "evidence": f"""SELECT subject AS ":START_ID(Entity)", kg_id AS ":END_ID(Document)",
            'STATED_IN' AS ":TYPE", {select(schema.EVIDENCE)}
            FROM evidence {document} ORDER BY doc, subject_start, object_start, fact_id,
                qualifiers""",
        "spells": f"""SELECT kg_id AS ":ID(Spell)", {select(schema.SPELL)}, 'Spell' AS ":LABEL"
            FROM spells ORDER BY kg_id""",
        "has_spell": """SELECT subject AS ":START_ID(Entity)", kg_id AS ":END_ID(Spell)",
            'HAS_SPELL' AS ":TYPE" FROM spells ORDER BY ALL""",
    }
