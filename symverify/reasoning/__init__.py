"""Checks a step by what it changes, with hypotheses, earlier results and a library of lemmas.

Terms are polynomials in atoms, and an atom is whatever arithmetic does not know. A move replaces one atom by a bound
or an equal, where the context is monotone in it, until the scalar prover can close what is left.
"""
