"""`kgbuild teach`: adds relations to a model, from a teacher's labels on a sample of a corpus."""
