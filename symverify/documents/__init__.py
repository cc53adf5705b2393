"""Files in, as prose, formulas, directives and scopes in reading order."""
