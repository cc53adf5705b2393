"""Proofs out, as documents and figures."""
