"""The stages that take a text to its facts: detect, link, score and group."""
