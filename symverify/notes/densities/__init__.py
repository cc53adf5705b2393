"""Steps about densities and probabilities, in the notation that tells p(x) from p(y | x) by the arguments."""
