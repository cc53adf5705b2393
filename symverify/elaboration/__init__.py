"""What each symbol of a claim is, and what it may vary with. All conventions about letters and fonts are here."""
