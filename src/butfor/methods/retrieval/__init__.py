"""Finds passages in a knowledge base, for `rag` and `g2`."""
