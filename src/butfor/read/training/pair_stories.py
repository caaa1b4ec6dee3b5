"""Stories as the pair scorer sees them: claims, and what each phrase really stands for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from butfor.model.reading import Span
from butfor.model.statements import Number
from butfor.read.claims import Claim, Use, find_claims
from butfor.read.diagnostics import spell_out_diagnostics
from butfor.read.distributions import join_distributions
from butfor.read.labels import EFFECT_KINDS, Kind, Role
from butfor.read.passages import name_mentions
from butfor.read.phrases import Phrase, to_phrase
from butfor.read.sentences import Sentence
from butfor.read.training.examples import Meaning, label
from butfor.read.training.invented import invented_scene
from butfor.read.training.lexicon import Concept, Entry, Scene, scenes
from butfor.read.training.written import Story

_NEUTRAL = ("status", "level", "rate", "use", "state", "type")


@dataclass(frozen=True)
class PairStory:
    claims: list[Claim]
    meanings: dict[Phrase, Meaning]


def from_written(story: Story) -> PairStory:
    examples = list(label(story))
    sentences = [Sentence(Span(at, at, ""), each.text) for at, each in enumerate(examples)]
    passages = name_mentions(sentences, [e.words for e in examples], [e.tagging for e in examples])
    meanings: dict[Phrase, Meaning] = {}
    for example, passage in zip(examples, passages, strict=True):
        for meaning, named in zip(example.meanings, passage.named, strict=False):
            if named.denied:
                state = not meaning.state if isinstance(meaning.state, bool) else None
                meaning = replace(meaning, state=state)
            meanings.setdefault(named.phrase, meaning)
    marked = spell_out_diagnostics(find_claims(passages))
    claims = [choices[0] for choices in join_distributions(marked)]
    for (before, *_), after in zip(marked, claims, strict=True):
        ours, theirs = before.playing(Role.TARGET), after.playing(Role.TARGET)
        for old, new in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
            if old.phrase in meanings:
                meanings.setdefault(new.phrase, meanings[old.phrase])
    return PairStory(claims, meanings)


def with_slips(rng: Random, story: PairStory, others: Sequence[PairStory]) -> PairStory:
    """A story with a condition that is no variable, as the tagger sometimes finds."""
    stray = rng.choice([*rng.choice(others).meanings, ("one",)])[-rng.randint(1, 2) :]
    if stray in story.meanings:
        return story
    claims, use = list(story.claims), Use(stray, Role.GIVEN, False)
    at = rng.choice([at for at, each in enumerate(claims) if each.uses] or [0])
    if claims[at].kind in EFFECT_KINDS:
        claims.insert(at, Claim(Span(-1, -1, ""), Kind.CASE, uses=(use,)))
    else:
        claims[at] = replace(claims[at], uses=(use, *claims[at].uses))
    return PairStory(claims, story.meanings | {stray: Meaning("stray", True)})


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
    stories = [with_slips(rng, each, plain) if rng.random() < 0.25 else each for each in plain]
    stories += [merged(rng.choices(plain, k=rng.randint(2, 5))) for _ in plain[::30]]
    return stories + [from_lexicon(rng, vocabulary) for _ in plain[::3]]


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
