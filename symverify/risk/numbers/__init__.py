"""Numbers with no short form: roots of polynomials, and exact tests of equality."""
