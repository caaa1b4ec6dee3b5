"""BIP: adds popular beliefs that contradict the graph; more of them if severe."""

from random import Random

from butfor.generator.noise import sites
from butfor.generator.story import Story, ancestors
from butfor.generator.wording.phrases import Phrases

_BELIEVERS = (
    "it is widely believed that",
    "most people are convinced that",
    "a popular saying has it that",
    "many self-styled experts insist that",
)
_INVENTED = ("{cause} is what really drives {effect}", "{effect} is mainly the result of {cause}")
_DENIED = ("{cause} makes no difference to {effect}", "{effect} has nothing to do with {cause}")


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    nodes, words = story.nodes, Phrases(story.scene, story.nodes)
    claims = []
    for effect in dict.fromkeys(story.question.variables):
        upstream = ancestors(nodes, effect)
        claims += [(_INVENTED, name, effect) for name in nodes if name not in upstream]
        claims += [(_DENIED, name, effect) for name in nodes[effect].parents]
    chosen = rng.sample(claims, min(len(claims), sites.how_many(severity)))
    believers = rng.sample(_BELIEVERS, len(chosen))
    beliefs = [
        f"{who} {rng.choice(forms)}.".format(cause=words.noun(cause), effect=words.noun(effect))
        for who, (forms, cause, effect) in zip(believers, chosen, strict=True)
    ]
    names = dict.fromkeys(name for _, *pair in chosen for name in pair)
    record = {"what": "belief added", "variables": [*names]}
    return sites.with_asides(rng, story, beliefs, "a belief that the facts contradict"), record
