"""`kgbuild teach --llm`: a large model labels passages, and the whole small one is fine-tuned."""
