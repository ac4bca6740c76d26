"""Turns public data sets into the labelled documents that the bundled model learns from."""
