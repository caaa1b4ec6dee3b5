"""What the studies share: their flags, their items, and the run."""
