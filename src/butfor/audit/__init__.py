"""Intervals, paired tests and causal analysis of tables of results."""
