"""The five RDF syntaxes, which all write what `triples.py` describes."""
