"""Hands each claim to the layer that owns its operators, inside a killable worker."""
