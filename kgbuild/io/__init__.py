"""Storage, bytes to text, tables and progress: one of each."""
