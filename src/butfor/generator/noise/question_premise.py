"""QP: gives the question a premise that conflicts with a stated number.

With the chance of its severity the premise is asserted, and the text contradicts itself. Otherwise
it is a supposition, which overrules the story.
"""

from dataclasses import replace
from random import Random

from butfor.generator.noise import sites
from butfor.generator.story import Premise, Story


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    supposed = rng.random() >= severity
    # A supposition would undo earlier noise on its row, but an assertion may clash with any.
    free = story if supposed else replace(story, touched=frozenset())
    node, row, chances = sites.pick_row(rng, free)
    premise = Premise(node.name, row, sites.moved(rng, chances, 0.6), supposed)
    return replace(story, premise=premise), {
        "what": "premise supposed" if premise.supposed else "premise asserted",
        "variables": [node.name],
        "before": sites.written(node, row, chances),
        "after": sites.written(node, row, premise.chances),
    }
