"""The formats with one record a fact."""
