"""Stories as the pair scorer sees them: claims, and what each phrase really stands for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from rich.progress import track

from butfor.model.reading import Span
from butfor.model.statements import Number
from butfor.read.claims import Claim, Use, covering, phrases_of
from butfor.read.labels import ASKING_KINDS, Kind, Role
from butfor.read.passages import Passage, name_mentions, tag_sentences
from butfor.read.phrases import Phrase, to_phrase
from butfor.read.sentences import Sentence
from butfor.read.story import anchors_of
from butfor.read.training.examples import Example, Meaning, label
from butfor.read.training.invented import invented_scene
from butfor.read.training.lexicon import Concept, Entry, Scene, scenes
from butfor.read.training.written import Story

_NEUTRAL = ("status", "level", "rate", "use", "state", "type")


@dataclass(frozen=True)
class PairStory:
    claims: list[Claim]
    meanings: dict[Phrase, Meaning]
    is_as_written: bool = False
    is_tagged: bool = False

    @property
    def phrases(self) -> list[Phrase]:
        return phrases_of([(claim,) for claim in self.claims])


def from_written(story: Story) -> PairStory:
    examples = list(label(story))
    taggings = [each.tagging for each in examples]
    passages = name_mentions(_sentences(examples), [each.words for each in examples], taggings)
    return replace(_from_passages(examples, passages), is_as_written=True)


def from_tagged(story: Story) -> PairStory:
    """The story as the tagger reads it, slips and all."""
    examples = list(label(story))
    passages = tag_sentences(_sentences(examples), 0)
    return replace(_from_passages(examples, passages), is_tagged=True)


def _sentences(examples: Sequence[Example]) -> list[Sentence]:
    return [Sentence(Span(at, at, ""), each.text) for at, each in enumerate(examples)]


def _from_passages(examples: Sequence[Example], passages: Sequence[Passage]) -> PairStory:
    found = [dict(_meanings(*each)) for each in zip(examples, passages, strict=True)]
    named = [entry for each in reversed(found) for entry in each.items()]
    # Words left unmarked in one sentence may be marked in another.
    meanings = dict(sorted(named, key=lambda entry: bool(entry[1] and not entry[1].is_slip)))
    claims = covering(anchors_of(passages))
    for claim in claims:
        for use in claim.uses:
            # A phrase put together from mentions stands for what the one state among them does.
            inside = {
                meaning and replace(meaning, words="")
                for phrase, meaning in found[claim.span.start].items()
                if {*phrase} <= {*use.phrase}
                and not (meaning and (meaning.is_topic or meaning.is_slip))
            }
            if len(inside) == 1:
                meanings.setdefault(use.phrase, inside.pop())
    return PairStory(claims, {phrase: each for phrase, each in meanings.items() if each})


def _meanings(example: Example, passage: Passage) -> Iterator[tuple[Phrase, Meaning | None]]:
    """None for a mention that runs over two marked ones."""
    for mention, named in zip(passage.tagging.mentions, passage.named, strict=False):
        marked = {
            replace(meaning, words="")
            for other, meaning in zip(example.tagging.mentions, example.meanings, strict=True)
            if mention.start < other.end and other.start < mention.end
        } or {Meaning("", True)}
        meaning, *others = {each for each in marked if not each.is_topic} or marked
        if named.denied:
            state = not meaning.state if isinstance(meaning.state, bool) else None
            meaning = replace(meaning, state=state)
        yield named.phrase, None if others else meaning


def with_stranger(rng: Random, story: PairStory, others: Sequence[PairStory]) -> PairStory:
    """A story that asks about, or observes, something of which it says nothing else."""
    asking = [at for at, each in enumerate(story.claims) if each.kind in ASKING_KINDS and each.uses]
    stranger = rng.choice([*rng.choice(others).meanings] or [()])
    if not (asking and stranger) or stranger in story.meanings:
        return story
    claims, at = list(story.claims), rng.choice(asking)
    first, *rest = rng.sample(claims[at].uses, len(claims[at].uses))
    claims[at] = replace(claims[at], uses=(Use(stranger, first.role, first.negated), *rest))
    return PairStory(claims, story.meanings | {stranger: Meaning("stranger", True)})


def merged(stories: Sequence[PairStory]) -> PairStory:
    """Several stories as one, since few that were written are as long as users' may be."""
    claims: list[Claim] = []
    meanings: dict[Phrase, Meaning] = {}
    for at, story in enumerate(stories):
        if meanings.keys().isdisjoint(story.meanings):
            claims += [
                replace(each, span=replace(each.span, text=str(at))) for each in story.claims
            ]
            meanings |= {
                phrase: replace(each, variable=f"{at} {each.variable}")
                for phrase, each in story.meanings.items()
            }
    return PairStory(claims, meanings)


def pair_stories(
    written: Sequence[Story], vocabulary: Sequence[str], rng: Random
) -> list[PairStory]:
    plain = list(map(from_written, written))
    return [
        *plain,
        *map(from_tagged, track(written[::3], "tagging")),
        *(with_stranger(rng, each, plain) for each in plain[::16]),
        *(merged(rng.choices(plain, k=rng.randint(2, 5))) for _ in plain[::40]),
        *(from_lexicon(rng, vocabulary) for _ in plain[::5]),
    ]


def from_lexicon(rng: Random, vocabulary: Sequence[str]) -> PairStory:
    """A random network, told as benchmarks tell theirs: links by name, and tables by state."""
    is_invented = rng.random() < 0.3
    scene = invented_scene(rng, vocabulary) if is_invented else rng.choice(scenes())
    concepts = rng.sample(
        scene.concepts, min(rng.randint(2, 7 + 3 * is_invented), len(scene.concepts))
    )
    meanings: dict[Phrase, Meaning] = {}
    wordings = [list(_wordings(rng, scene, concept)) for concept in concepts]
    names = [to_phrase(rng.choice(concept.names).split())[0] for concept in concepts]
    for at, listed in enumerate(wordings):
        rng.shuffle(listed)
        del listed[rng.choice((1, 1, 2, 3, 4)) :]
        for phrase, on in [(names[at], True), *listed]:
            meanings.setdefault(phrase, Meaning(str(at), on))
    claims: list[Claim] = []
    is_one_sentence = rng.random() < 0.5

    def state(at: int, on: bool, role: Role) -> Use:
        phrase, named = rng.choice([w for w in wordings[at] if w[1] == on] or wordings[at])
        return Use(phrase, role, named != on)

    def claim(kind: Kind, *uses: Use) -> None:
        place = 0 if is_one_sentence and kind is Kind.RULE_ALL else len(claims)
        span = Span(place, place, "")
        claims.append(Claim(span, kind, uses=uses, number=Number(rng.random())))

    is_ruled, gaps = rng.random() < (0.5 if is_invented else 0.15), rng.choice((0, 0, 0.4))
    is_linked = rng.random() < (0.4 if is_ruled else 0.85)
    for at in range(len(concepts)):
        parents = rng.sample(range(at), min(at, rng.choice((0, 1, 1, 1, 2, 2))))
        causes = [Use(names[parent], Role.CAUSE, False) for parent in parents]
        if parents and is_linked:
            claim(Kind.AFFECTS, Use(names[at], Role.TARGET, False), *causes)
        if parents and is_ruled:
            conditions = (state(parent, rng.random() < 0.7, Role.CAUSE) for parent in parents)
            claim(Kind.RULE_ALL, state(at, rng.random() < 0.8, Role.TARGET), *conditions)
        elif rng.random() >= max(gaps, 0.8 * is_ruled):
            for row in product((True, False), repeat=len(parents)):
                given = (state(p, on, Role.GIVEN) for p, on in zip(parents, row, strict=True))
                claim(Kind.EQUAL, state(at, True, Role.TARGET), *given)
    if rng.random() < 0.3:
        rng.shuffle(claims)
    cause, effect = sorted(rng.sample(range(len(concepts)), 2))
    asked = [state(cause, rng.random() < 0.7, Role.CAUSE), state(effect, True, Role.TARGET)]
    if rng.random() < 0.3:
        asked = [Use(names[cause], Role.CAUSE, False), Use(names[effect], Role.TARGET, False)]
    claim(Kind.ATE, *asked)
    return PairStory(claims, meanings)


def _wordings(rng: Random, scene: Scene, concept: Concept) -> Iterator[tuple[Phrase, bool]]:
    """Phrases for the states of one variable, each with whether it names the "on" state."""
    if concept.on[1:] and concept.on[1].kind == "flag":
        yield from ((to_phrase(name.split())[0], True) for name in concept.names)
        return
    written = [
        (text, on)
        for entries, on in ((concept.on, True), (concept.off, False))
        for entry in entries
        for text in _inflections(rng, entry)
    ]
    text, on = rng.choice(written)
    written.append((rng.choice((f"{scene.unit} {text}", f"{text} {rng.choice(_NEUTRAL)}")), on))
    for text, on in written:
        phrase, denied = to_phrase(text.split())
        yield phrase, on != denied


def _inflections(rng: Random, entry: Entry) -> list[str]:
    if entry.kind in ("verb", "event"):
        texts = [entry.verb(form) for form in rng.sample(range(5), 2)]
        # A writer often drops the object after the first time.
        texts += [texts[0].split()[0]] * (rng.random() < 0.25)
    else:
        texts = [entry.who(rng.random() < 0.7) if entry.kind == "who" else entry.text]
    return [f"{entry.subject} {text}" for text in texts]
