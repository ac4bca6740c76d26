"""Questions to a graph file: `kgbuild ask` and `kgbuild serve`."""
