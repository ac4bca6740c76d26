"""General English, on which a model rehearses what it knows while it learns something else."""

import gzip
import json
from pathlib import Path

LANGUAGE = "en"
FILE = Path(__file__).with_name("rehearsal.json.gz")  # scripts/rehearsal.py writes it


def general_texts() -> list[str]:
    """Model-written fiction in many styles: news, filings, biographies and encyclopedia entries."""
    return json.loads(gzip.decompress(FILE.read_bytes()))
