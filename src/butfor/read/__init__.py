"""Text to model and query, with the source of every statement."""
