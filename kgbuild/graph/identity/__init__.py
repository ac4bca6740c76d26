"""Which of the documents' entities are one thing, and which only share a name."""
