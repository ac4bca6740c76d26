"""Every list and rule that knows English."""
