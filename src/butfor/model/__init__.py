"""Frozen values, the notation that writes them down, and other file formats."""
