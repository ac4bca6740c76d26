"""The networks, the model folder, and scoring on the CPU or a GPU."""
