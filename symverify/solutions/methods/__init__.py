"""Solutions written from a textbook's method. The engine decides each line before it is shown."""
