"""From shards to one graph, and from the graph to each target."""
