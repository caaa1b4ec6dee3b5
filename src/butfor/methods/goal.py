"""The goal-directed prompt of `g2`, without its retrieval."""

from butfor.methods.retrieval.prompting import method

METHOD = method(retrieve=False, goal=True)
