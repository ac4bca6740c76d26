"""Labelled documents: their formats, and scoring a model against them."""
