"""Evaluation of a formula: exactly, in Arb balls, over boxes, and in floats for search."""
