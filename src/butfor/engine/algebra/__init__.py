"""Polynomials in unknown probabilities, and sound bounds on them. Knows nothing of causes."""
