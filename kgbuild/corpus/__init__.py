"""From files to documents, and from text to sentences."""
