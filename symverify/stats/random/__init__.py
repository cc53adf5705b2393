"""Scalar random variables: expectations, variances and probabilities."""
