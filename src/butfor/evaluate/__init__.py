"""Data sets, the runner and scoring."""
