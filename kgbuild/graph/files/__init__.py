"""One writer a file format. The five RDF syntaxes all write what `rdf.py` describes."""
