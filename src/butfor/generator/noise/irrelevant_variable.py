"""IV: adds variables that cause nothing but are said to go with the outcome; more if severe."""

from random import Random

from butfor.generator.domain import identifier
from butfor.generator.noise import sites
from butfor.generator.story import Story
from butfor.generator.wording import english
from butfor.generator.wording.phrases import Phrases

_REMARKS = (
    "a visitor remarks that {share} of the {group} seem to be ones {who} {do}.",
    "it is often said that {group} are the ones {who} {do}, in {share} of cases.",
    "someone who glanced at a few {group} reports that {share} of them {do}.",
    "one observer has the impression that, as a rule, {group} {do}.",
)


def apply(rng: Random, story: Story, severity: float) -> sites.Changed:
    words = Phrases(story.scene, story.nodes)
    bystanders = rng.sample(story.scene.bystanders, sites.how_many(severity))
    remarks = [
        template.format(
            group=f"{words.many} {words.who} {english.conjugate(phrase, plural=True)}",
            share=english.number(rng.randrange(65, 96) / 100),
            who=words.who,
            do=words.do(story.question.outcome),
        )
        for phrase, template in zip(bystanders, rng.sample(_REMARKS, len(bystanders)), strict=True)
    ]
    record = {"what": "bystander added", "variables": [*map(identifier, bystanders)]}
    return sites.with_asides(rng, story, remarks, "hearsay about a non-cause"), record
