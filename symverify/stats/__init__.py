"""Expectations, samples, matrices, classes of hypotheses and rates."""
