"""VP: alters a stated number, by more as severity rises, or flips an observed value."""

from dataclasses import replace
from random import Random

from butfor.generator.noise import sites
from butfor.generator.story import Story
from butfor.model.notation import write_event


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    if (evidence := sites.untouched_evidence(story)) and rng.random() < 0.35:
        event = rng.choice(evidence)
        name, before = event.variable, event.state
        after = rng.choice([state for state in story.nodes[name].states if state != before])
        return sites.observing(story, {name: after}), {
            "what": "observation flipped",
            "variables": [name],
            "before": write_event(event),
            "after": write_event(replace(event, state=after)),
        }
    node, row, chances = sites.pick_row(rng, story)
    altered = sites.moved(rng, chances, severity)
    story = story.with_nodes(node.with_row(row, altered))
    return replace(story, touched=story.touched | {(node.name, row)}), {
        "what": "number altered",
        "variables": [node.name],
        "before": sites.written(node, row, chances),
        "after": sites.written(node, row, altered),
    }
