"""One variable: sign charts, monotone pieces, and the candidates that they leave."""
