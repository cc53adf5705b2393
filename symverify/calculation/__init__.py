"""The value of a statistical term, by the method that a textbook would use, down to sums, integrals and extrema."""
