"""The input graph: its index, and linking entities to it."""
