"""How the rules for matrices and for classes decline."""


class Uncovered(Exception):
    """Its argument is a part of the claim that has no rule."""
