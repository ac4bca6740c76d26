"""The `neo4j` fixture."""
