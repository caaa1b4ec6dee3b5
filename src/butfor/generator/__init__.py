"""Benchmark items with proved gold, after the recipe of NoisyCausal (Xu and Fu).

The five stages are `graphs`, `grounding`, `mechanisms`, `noise` and `wording`. `families` runs
them for one family of items, and `stream` for a whole set.
"""
