"""From shards to one graph."""
