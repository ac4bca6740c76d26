"""Writes the page: its markup, style, scripts and data in one file."""

import base64
import hashlib
import json
import zlib
from pathlib import Path
from string import Template
from typing import BinaryIO

from kgbuild.english.name_parts import REPLACEMENTS
from kgbuild.graph.graph import Graph
from kgbuild.io.batches import batches
from kgbuild.records.facts import USER
from kgbuild.targets.page.index import Index, evidence_row, overview, skipped_rows
from kgbuild.targets.settings import WriteSettings

MAX_FACTS = 100_000  # what benchmarks/open_page.py opens
_FACTS_A_BLOCK = 500  # the page unpacks one block to show one fact's evidence
_FOLDER = Path(__file__).parent
_SCRIPTS = """dom data address filters search marks overview evidence fact timeline paths identity
    panel layout drawing main"""


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings, limit: int = MAX_FACTS) -> None:
    script = "\n".join(['"use strict";', *(_read(f"scripts/{n}.js") for n in _SCRIPTS.split())])
    style = _read("page.css") + _read("explore.css")
    markup = Template(_read("page.html")).substitute(style=style, hash=_hash(script))
    stream.write(markup.encode())
    index = Index(graph.predicates())
    blocks = batches(graph.facts(settings.max_evidence, limit), _FACTS_A_BLOCK)
    for number, facts in enumerate(blocks):
        index.add(facts)
        rows = [list(map(evidence_row, fact.evidence)) for fact in facts]
        stream.write(_packed(f"evidence-{number}", rows))
    stream.write(_packed("namings", index.namings(graph.other_namings())))
    stream.write(_packed("skipped-rows", skipped_rows(settings.summary)))
    whole = index.to_json() | overview(graph, settings.summary)
    whole |= {"block": _FACTS_A_BLOCK, "letters": REPLACEMENTS, "user": USER}
    # With no "<" in it, no text can end the element that holds it.
    stream.write(_data("index", "application/json", _json(whole).replace(b"<", rb"\u003c")))
    stream.write(f"<script>{script}</script>\n</body>\n</html>\n".encode())


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """How the page's content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _packed(name: str, value: object) -> bytes:
    """For what the page unpacks only when it is asked for."""
    return _data(name, "text/plain", base64.b64encode(zlib.compress(_json(value))))


def _data(name: str, media_type: str, content: bytes) -> bytes:
    return f'<script id="{name}" type="{media_type}">'.encode() + content + b"</script>\n"
