"""The labels of `data/statements`: choosing passages, showing them, and checking their labels."""
