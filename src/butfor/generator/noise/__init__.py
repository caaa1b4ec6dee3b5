"""Stage 4: the kinds of noise, a file each.

Each is a function of a random stream, a story and a severity from 0 to 1. It returns the changed
story and a record of the change, or raises `Redraw` if it has nothing to work on.
"""

from collections.abc import Callable
from random import Random

from butfor.generator.noise import (
    belief,
    causal_swap,
    confounder,
    irrelevant_variable,
    masking,
    question_premise,
    value_perturbation,
)
from butfor.generator.noise.sites import Changed
from butfor.generator.story import Story

KINDS: dict[str, Callable[[Random, Story, float], Changed]] = {
    "VP": value_perturbation.apply,
    "IV": irrelevant_variable.apply,
    "CS": causal_swap.apply,
    "PM": masking.apply,
    "CI": confounder.apply,
    "QP": question_premise.apply,
    "BIP": belief.apply,
}
"""Composed in this order, in which no kind undoes or hides the work of an earlier one."""
