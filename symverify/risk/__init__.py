"""Infima and all that follows from them."""
