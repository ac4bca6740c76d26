"""Where a graph is written."""
