"""What a run tells every writer, beside the graph itself."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class WriteSettings:
    max_evidence: int = 5  # kept for each fact in files; 0 keeps all
    statements: bool = True  # RDF only: a node for each fact, with its confidence and evidence
    prune: bool = False  # Neo4j only: remove the documents that the corpora no longer hold
    locations: Mapping[str, str] = field(default_factory=dict)  # digest to path, unless it is named
    unread: Collection[tuple[str, str]] = ()  # skipped: (corpus digest, file path or document id)
    summary: Mapping[str, Any] = field(default_factory=dict)
