"""Causal reasoning in text: a graph, a derivation and an honest answer."""
