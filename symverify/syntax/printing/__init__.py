"""One logic of precedence, and the two notations that it serves."""
