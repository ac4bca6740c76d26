"""What kgbuild stores in Neo4j. Any other label, property or relationship is the user's."""

FORMAT = 2

CONSTRAINTS = tuple(
    f"CREATE CONSTRAINT kgbuild_{label.lower()} IF NOT EXISTS "
    f"FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
    for label, key in (
        ("Entity", "iri"),
        ("Literal", "kg_id"),
        ("Document", "kg_id"),
        ("Spell", "kg_id"),
        ("Kgbuild", "kg_id"),
    )
)
# A text index also serves CONTAINS, and takes names of 32 kB where a range index stops at 8.
NAME_INDEX = "CREATE TEXT INDEX kgbuild_name IF NOT EXISTS FOR (n:Entity) ON (n.name)"
NAME_COLUMNS = """if(strlen(label) > 30000, left(label, 7000), label) AS name,
    if(strlen(label) > 30000, label, NULL) AS full_name"""

LABELS = ("Entity", "Literal", "Document", "Spell", "Predicate", "Kgbuild", "KgbuildLoad")
TYPES = ("MENTIONS", "STATED_IN", "HAS_SPELL")

# The properties of each kind of node and relationship, with their types as import files name them.
Properties = dict[str, str]


def _properties(names: str) -> Properties:
    return {name: kind or "string" for name, _, kind in (n.partition(":") for n in names.split())}


ENTITY = _properties("iri name full_name aliases:string[] same_as:string[] kg_label")
LITERAL = _properties("kg_id value datatype date:date year:long number:double")
DOCUMENT = _properties(
    "kg_id source document file fields kg_digest kg_content kg_location "
    "document_title document_date:date document_date_text document_url"
)
PREDICATE = _properties("predicate original_label relationship_type")
FACT = _properties(
    "fact_id:long predicate label confidence:double support:long known:boolean written origin "
    "conflict:boolean first_seen:date last_seen:date"
)
MENTION = _properties("name names:string[] kg_type kg_same_as:string[]")
EVIDENCE = _properties(
    "fact_id:long text confidence:double start:long end:long subject_start:long subject_end:long "
    "object_start:long object_end:long page:long written subject_name:long[] object_name:long[] "
    "qualifiers"
)
SPELL = _properties(
    "kg_id fact_id:long role ended:boolean start:date end:date date:date start_text end_text "
    "date_text amount:double currency"
)


def from_row(properties: Properties, row: str = "row") -> str:
    """A Cypher map of a row's first values. Rows travel as lists, which pack faster than maps."""
    values = (
        f"{name}: date({row}[{n}])" if kind == "date" else f"{name}: {row}[{n}]"
        for n, (name, kind) in enumerate(properties.items())
    )
    return f"{{{', '.join(values)}}}"


def columns(properties: Properties) -> str:
    """The SQL that selects a row for `from_row`."""
    return ", ".join(f'"{name}"' for name in properties)


def only_ours(variable: str, properties: Properties) -> str:
    """A Cypher condition: the user has added no property."""
    return f"all(key IN keys({variable}) WHERE key IN {[*properties, 'kg_withdrawn']})"


def unattached(variable: str, properties: Properties, labels: str) -> str:
    """A Cypher condition: deleting this node would take nothing else with it."""
    return (
        f"NOT EXISTS {{ ({variable})--() }} AND {only_ours(variable, properties)} "
        f"AND all(label IN labels({variable}) WHERE label IN [{labels}])"
    )
