"""A module for each kind of file that holds documents."""
