"""The two kinds of Parquet shard in a work folder. A change here needs a new format version."""

import json
from typing import Any

import pyarrow as pa

from kgbuild.io.digest import digest
from kgbuild.records.analysis import Analysis
from kgbuild.records.documents import Document


def _list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


_TEXT, _INT = pa.string(), pa.int32()

TEXTS = pa.schema(
    {
        "corpus": _TEXT,  # a digest of the corpus's identity
        "file": _TEXT,
        "version": _TEXT,  # a digest of the file's path and stamp, and the settings that read it
        "sequence": pa.int64(),  # counts the file's rows from 0
        "last": pa.bool_(),
        "document": _TEXT,
        "content": _TEXT,  # a digest of all that the model reads; null for a skip
        "length": pa.int64(),
        "text": pa.large_string(),
        "fields": _TEXT,  # JSON, or null
        "pages": pa.list_(_INT),
        "reason": _TEXT,
        "detail": _TEXT,
        "title": _TEXT,
        "date": _TEXT,
        "url": _TEXT,
        "subject": _TEXT,
        "ids": pa.list_(pa.list_(_TEXT)),  # the subject's, each a register and a value
    }
)
"""One row for each document or skip of a file."""

SCORES = pa.schema(
    {
        "content": _TEXT,
        "detector": _TEXT,  # a fingerprint of the pipeline that found `mentions`
        "words": pa.int64(),
        "counts": _list_of(reason=_TEXT, count=pa.int64()),
        "mentions": _list_of(start=_INT, end=_INT, type=_TEXT),
        "entities": _list_of(
            key=_TEXT,  # the IRI less its base
            link=_TEXT,  # the input graph's IRI, which wins over the key
            type=_TEXT,
            label=_TEXT,
            names=pa.list_(_TEXT),
            value=_TEXT,
            datatype=_TEXT,
            former_keys=pa.list_(_TEXT),  # that earlier versions gave it; null in their shards
        ),
        "excerpts": _list_of(start=_INT, end=_INT, text=_TEXT),
        "facts": _list_of(
            subject=_INT,
            relation=_TEXT,
            object=_INT,
            confidence=pa.float64(),
            excerpt=_INT,
            subject_start=_INT,
            subject_end=_INT,
            object_start=_INT,
            object_end=_INT,
            subject_name=pa.list_(_INT),  # start and end, where the name is outside the excerpt
            object_name=pa.list_(_INT),
            qualifiers=_TEXT,  # a JSON array of `Spell.to_json()`, or null
        ),
        # These are null in format 1.
        "doubts": _list_of(start=_INT, end=_INT, chance=pa.float64()),
        "linked": _TEXT,  # a digest of the model and of all that it was given
        "terms": _TEXT,  # a digest of the input graph's names that the tagger was shown, if any
        "passed_over": _list_of(start=_INT, end=_INT),  # by the gate
    }
)
"""One row for each distinct text. Facts point into `entities` and `excerpts` by index."""


def text_row(document: Document, context: bool = False) -> dict[str, Any]:
    """The columns of `TEXTS` that come from the document itself."""
    return {
        "document": document.id,
        "content": unanalysed(document, context).id,
        "length": len(document.text),
        "text": document.text,
        "fields": json.dumps(dict(document.fields), sort_keys=True) if document.fields else None,
        "pages": list(document.pages),
        "title": document.title,
        "date": document.date,
        "url": document.url,
        "subject": document.subject,
        "ids": [list(code) for code in document.ids],
    }


def unanalysed(document: Document, context: bool) -> Analysis:
    """What the stages start from. Its id is the `content` under which its scores are kept.

    `context` is whether the model reads a title, a subject and a date.
    """
    text = document.text
    if not context:
        return Analysis(digest(text), text)
    heading = document.subject or document.title or ""
    if not document.subject and " ".join(text[:1000].split()).startswith(heading):
        heading = ""
    if not (heading or document.date):
        return Analysis(digest(text), text)
    ids = (part for code in document.ids for part in code)  # they decide what the subject links to
    content = digest(text, heading, document.subject or "", document.date or "", *ids)
    opening = f"{heading}\n\n" if heading else ""
    subject = (0, len(heading)) if document.subject else None
    return Analysis(
        content,
        opening + text,
        body=len(opening),
        subject=subject,
        ids=document.ids,
        date=document.date,
    )
