"""Ontologies: reading them, and matching one to another."""
