"""Documents in, checked steps out."""
