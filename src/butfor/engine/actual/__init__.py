"""What caused what in one particular case."""

from butfor.engine.actual.solving import solve_actual

__all__ = ["solve_actual"]
