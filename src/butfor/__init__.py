"""Causal reasoning in text: a graph, a derivation and an honest answer."""

from butfor.api import ask, generate, load, solve
from butfor.errors import ButforError
from butfor.model.answer import Answer
from butfor.model.model import Model
from butfor.version import __version__ as __version__

__all__ = ["Answer", "ButforError", "Model", "ask", "generate", "load", "solve"]
