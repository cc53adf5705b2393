"""The English of a note: its sentences, and a short grammar of what they say about formulas."""
