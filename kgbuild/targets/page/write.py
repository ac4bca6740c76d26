"""Writes the page: its markup, style, scripts and data in one file."""

import base64
import hashlib
import json
import zlib
from pathlib import Path
from string import Template
from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.io.batches import batches
from kgbuild.targets.page.index import Index, evidence_row, overview
from kgbuild.targets.settings import WriteSettings

MAX_FACTS = 100_000  # what benchmarks/open_page.py opens
_FACTS_A_BLOCK = 500  # the page unpacks one block to show one fact's evidence
_FOLDER = Path(__file__).parent
_SCRIPTS = "dom data filters search overview evidence panel layout drawing main"


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings, limit: int = MAX_FACTS) -> None:
    own = "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS.split())
    scripts = [_read("vendor/cytoscape.min.js"), f'"use strict";\n{own}']
    markup = Template(_read("page.html")).substitute(
        style=_read("page.css"), hashes=" ".join(map(_hash, scripts))
    )
    stream.write(markup.encode())
    index = Index(graph.predicates())
    blocks = batches(graph.facts(settings.max_evidence, limit), _FACTS_A_BLOCK)
    for number, facts in enumerate(blocks):
        index.add(facts)
        packed = zlib.compress(_json([list(map(evidence_row, fact.evidence)) for fact in facts]))
        stream.write(_data(f"evidence-{number}", "text/plain", base64.b64encode(packed)))
    whole = index.to_json() | overview(graph, settings.summary) | {"block": _FACTS_A_BLOCK}
    # With no "<" in it, no text can end the element that holds it.
    stream.write(_data("index", "application/json", _json(whole).replace(b"<", rb"\u003c")))
    stream.write("".join(f"<script>{script}</script>\n" for script in scripts).encode())
    stream.write(b"</body>\n</html>\n")


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    """How the page's content security policy names a script that may run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _data(name: str, media_type: str, content: bytes) -> bytes:
    return f'<script id="{name}" type="{media_type}">'.encode() + content + b"</script>\n"
