"""A spaCy component that fails on certain words, in each way that a document can."""

import os
import time

from spacy.language import Language


@Language.component("faulty")
def faulty(doc):
    if "CRASH" in doc.text:
        os._exit(1)
    if "HANG" in doc.text:
        time.sleep(600)
    if "RAISE" in doc.text:
        raise ValueError("bad document")
    return doc
