"""Verdicts, proofs, the table of functions, exact algebra and time limits."""
