"""Sums, products, series, integrals and limits."""
