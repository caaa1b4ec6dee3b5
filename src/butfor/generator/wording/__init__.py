"""Stage 5: a story in words."""
