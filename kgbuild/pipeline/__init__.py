"""Running the stages: the work folder, one process, or Ray."""
