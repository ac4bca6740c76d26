"""The five RDF syntaxes, which all write what `model.py` describes."""
