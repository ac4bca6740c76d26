"""One writer a file format. The five RDF syntaxes all write what `rdf.py` describes."""

FORMAT_VERSION = 1  # rises when a reader of the old files would misread the new ones
