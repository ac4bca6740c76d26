"""The table in which people correct a graph, and how the merge applies it."""
