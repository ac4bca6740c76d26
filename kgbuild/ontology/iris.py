"""The IRI that a name gets."""

import hashlib
import re
from urllib.parse import quote

DEFAULT_BASE = "https://example.org/kg/"
DERIVED = f"{DEFAULT_BASE}ontology/"  # of types and relations that come with a name and no IRI
_UNSAFE = re.compile(r"[^\w\- ]|_|[^\x00-\u024f\u0370-\u04ff\u3041-\u30ff\u4e00-\u9fff]")
_LONGEST_SLUG = 200  # far below the 8 kB at which Neo4j refuses an index key


def slug(name: str) -> str:
    """One IRI segment. Different names give different segments."""
    escaped = _UNSAFE.sub(_percent, name).replace(" ", "_")
    if len(escaped) <= _LONGEST_SLUG:
        return escaped
    return f"{slug(name[:12])}~{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def _percent(match: re.Match[str]) -> str:
    escaped = quote(match[0], safe="")
    return escaped if escaped != match[0] else f"%{ord(escaped):02X}"
