"""Looks for signs that a local llm was trained on a set's texts."""
