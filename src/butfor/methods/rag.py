"""The retrieval of `g2`, without its goal."""

from butfor.methods.retrieval.prompting import method

METHOD = method(retrieve=True, goal=False)
