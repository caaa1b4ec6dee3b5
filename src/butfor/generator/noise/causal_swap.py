"""CS: swaps the observed values of two linked variables, or words a link backwards.

With the chance of its severity the link is really stated in reverse, where the numbers allow it.
Otherwise the effect is presented as a sign of its cause, which changes no fact.
"""

from dataclasses import replace
from random import Random

from butfor.generator.noise import sites
from butfor.generator.story import BINARY, Node, Story, Table
from butfor.generator.wording.phrases import Phrases

_SIGNS = (
    "people often speak as if {effect} led to {cause}.",
    "people here tend to reason that {effect} comes first, and {cause} follows from it.",
    "it is usual to say that {effect} points to {cause}.",
)


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    nodes = story.nodes
    links = [(nodes[cause], node) for node in nodes.values() for cause in node.parents]
    seen = {each.variable: each.state for each in sites.untouched_evidence(story)}
    unlike = [
        (cause.name, effect.name)
        for cause, effect in links
        if {seen.get(cause.name), seen.get(effect.name)} == set(BINARY)
    ]
    if unlike:
        first, second = rng.choice(unlike)
        swapped = sites.observing(story, {first: seen[second], second: seen[first]})
        return swapped, {"what": "observations swapped", "variables": [first, second]}
    reversible = [link for link in links if _is_reversible(story, *link)]
    if reversible and rng.random() < severity:
        cause, effect = rng.choice(reversible)
        story = story.with_nodes(
            replace(cause, parents=(effect.name,)), replace(effect, parents=())
        )
        # These rows are no longer rows of a table, so later noise leaves them be.
        rows = [(cause.name, ()), *((effect.name, (state,)) for state in cause.states)]
        story = replace(story, touched=story.touched.union(rows))
        return story, {"what": "link reversed", "variables": [cause.name, effect.name]}
    cause, effect = rng.choice(links)
    words = Phrases(story.scene, nodes)
    sign = rng.choice(_SIGNS).format(cause=words.noun(cause.name), effect=words.noun(effect.name))
    record = {"what": "link worded backwards", "variables": [cause.name, effect.name]}
    return sites.with_asides(rng, story, [sign], "reasons from effect to cause"), record


def _is_reversible(story: Story, cause: Node, effect: Node) -> bool:
    """Whether the stated numbers still fix both tables, by Bayes' rule, and the question stands."""
    return (
        story.question.task in ("observational", "interventional")
        and not story.hidden
        and not cause.parents
        and effect.parents == (cause.name,)
        and isinstance(cause.mechanism, Table)
        and isinstance(effect.mechanism, Table)
    )
