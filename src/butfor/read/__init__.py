"""Text to model and query, with the source of every statement."""

from butfor.read.story import answer_story

__all__ = ["answer_story"]
