"""Scalar claims: the counterexample search, and one module for each method of proof."""
