"""G²-Reasoner: passages of general knowledge, and a prompt that states the causal goal."""

from butfor.methods.retrieval.prompting import method

METHOD = method(retrieve=True, goal=True)
