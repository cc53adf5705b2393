"""Minimization with no closed form: a global search in floats, digits by mpmath, and a certificate if one is found."""
