"""From a model and a query to an answer. Knows no English."""

from butfor.engine.dispatch import solve

__all__ = ["solve"]
