"""CI: adds an unobserved common cause. Severity is the chance of aiming it at the question."""

from dataclasses import replace
from random import Random

from butfor.generator.domain import identifier
from butfor.generator.gold import Redraw
from butfor.generator.noise import sites
from butfor.generator.story import BINARY, HiddenCause, Node, Story, Table, ancestors

_MOST_ROWS = 4


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    taken = [cause.noun for cause in story.hidden]
    noun = rng.choice([each for each in story.scene.hidden if each not in taken])
    tables = [
        node
        for node in story.nodes.values()
        if isinstance(node.mechanism, Table) and node.mechanism.given == node.parents
    ]
    # Bounds are seldom proved sharp under two hidden causes, or under one and Gaussian noise.
    upstream = ancestors(story.nodes, *story.question.variables)
    unprovable = story.hidden or any(story.nodes[name].measure for name in upstream)
    pairs = [
        (first.name, second.name)
        for place, second in enumerate(() if unprovable else tables)
        for first in tables[:place]
        if _can_share(first, second)
    ]
    if rng.random() < severity:
        levers = [change.variable for change in story.question.changes]
        pairs = [pair for pair in pairs if upstream.issuperset(pair)] or pairs
        pairs = [pair for pair in pairs if pair[0] in levers] or pairs
    if pairs and severity:
        cause = HiddenCause(noun, *rng.choice(pairs))
    else:
        confounded = {name for each in story.hidden for name in (each.first, each.second)}
        free = [node for node in tables if node.name not in confounded]
        if not free:
            raise Redraw
        outsider = rng.choice(story.scene.bystanders)
        first = rng.choice([node for node in free if not node.parents] or free)
        cause = HiddenCause(noun, first.name, identifier(outsider), outsider)
    record = {
        "what": "hidden cause added",
        "variables": [identifier(noun), cause.first, cause.second],
    }
    return replace(story, hidden=(*story.hidden, cause)), record


def _can_share(first: Node, second: Node) -> bool:
    """Two roots, or a pair whose rows still say all that can be observed of the two."""
    assert isinstance(second.mechanism, Table)
    if first.states != BINARY or second.states != BINARY:
        return False
    if not first.parents and not second.parents:
        return True
    covered = {first.name, *first.parents} <= set(second.parents)
    return covered and len(second.parents) <= 2 and len(second.mechanism.rows) <= _MOST_ROWS
