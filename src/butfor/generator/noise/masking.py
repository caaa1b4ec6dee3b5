"""PM: hides a stated number or an observed value. Severity is the chance of aiming upstream."""

from dataclasses import replace
from random import Random

from butfor.generator.noise import sites
from butfor.generator.story import Story
from butfor.model.notation import write_event


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    if (evidence := sites.untouched_evidence(story)) and rng.random() < 0.35:
        event = rng.choice(evidence)
        record = {"what": "observation hidden", "variables": [event.variable]}
        hidden = sites.observing(story, {event.variable: None})
        return hidden, record | {"before": write_event(event)}
    node, row, chances = sites.pick_row(rng, story, aimed=rng.random() < severity)
    story = story.with_nodes(node.with_row(row, None))
    return replace(story, touched=story.touched | {(node.name, row)}), {
        "what": "number hidden",
        "variables": [node.name],
        "before": sites.written(node, row, chances),
    }
