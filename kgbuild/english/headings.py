"""What people call the fields of records, and the columns of input tables."""

import re

# Fields, best first, with no spaces, hyphens or underscores.
# The second group counts only where none of the first is there.
TEXT_FIELDS = (
    "text body content contents fulltext rawtext plaintext bodytext articletext maintext "
    "pagecontent".split(),
    "article document abstract passage paragraph sentence story transcript message description "
    "summary review comment note notes".split(),
)
ID_FIELDS = "id docid documentid recordid articleid uid uuid guid pmid".split()
TITLE_FIELDS = "title headline articletitle documenttitle pagetitle heading subject".split()
DATE_FIELDS = (
    "datepublished published publishedat publishedon publisheddate publishdate publicationdate "
    "pubdate filingdate datefiled filed date datetime posted postedat sent sentat issued created "
    "createdat createdutc timestamp year"
).split()
URL_FIELDS = "url canonicalurl permalink link weburl uri href source".split()
OWN_LINK_FIELD = re.compile(r".*(?:article|document|filing|page|post|source|story)(?:link|url)")
METADATA_PREFIX = re.compile(r"^(?:meta|metadata|article|document)\.")
# Beside a list of records, these fields speak of the list, unless that is a mere annex.
REMARK_FIELDS = frozenset("message description summary comment note notes".split())
ANNEX_FIELDS = frozenset(
    "comments replies responses reactions annotations references links".split()
)
FRONT_MATTER_DATES = "date published pubdate publishdate created".split()
FRONT_MATTER_URLS = "url canonical_url canonical permalink link source".split()

# The headings of each column, best first.
TRIPLE_HEADINGS = {
    "subject": "subject, head, source, from, s",
    "predicate": "predicate, relation, relationship, property, p, type",
    "object": "object, tail, target, to, o",
}
TERM_HEADINGS = {
    "id": "id, iri, uri, identifier, term id, concept id, curie, code",
    "label": "label, preferred label, pref label, preflabel, name, term, preferred name, symbol",
    "type": "type, class, category, entity type",
    "description": "description, definition",
}
COMPANY_HEADINGS = "company name, company, entity name, issuer, registrant, security"
# Each of these names one thing. A "country id" or a "parent id" would join unrelated rows.
REGISTER_HEADING = re.compile(
    r"(qid|wikidata|cik(?: str)?|lei|duns|orcid|ror|viaf|isni|gnd|geonames?|doi|cui|mesh|hgnc"
    r"|uniprot|drugbank|chebi|cas|accession|uuid|guid|entity(?= id))( ?(q?id|number|no|code))?"
)
SYNONYM_HEADING = re.compile(r"(synonyms?|alias(es)?|alt(ernative)? ?(label|name)s?) ?\d*")
LABEL_PREDICATES = ("label", "rdfs label", "name")
TYPE_PREDICATES = ("rdf type", "type", "a")

_COLUMN_NAME = re.compile(
    r"(?:[a-z]+ )?(?:name|title|position|role|office|age|date|year|since|born|company|employer"
    r"|organi[sz]ation|department|party|location|place|city|country|address|amount|price|value"
    r"|type|status|description|item|note|founded|headquarter)s?(?: of [a-z]+)?:?",
    re.I,
)


def names_columns(row: list[str]) -> bool:
    """Whether a table's first row reads as a header. "Name" beside one other cell labels it."""
    usual = sum(bool(_COLUMN_NAME.fullmatch(cell)) for cell in row)
    return usual >= (1 if len(row) > 2 else 2) and not any(map(str.isdigit, "".join(row)))
