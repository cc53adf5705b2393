"""Models: a value for every symbol of a typed problem, and one interpreter for any term in them.

They give counterexamples, show that hypotheses can hold together, audit proofs, and sift steps and edits.
Nothing here uses a rule of proof.
"""
