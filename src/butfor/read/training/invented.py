"""Scenes made up at random, so that the tagger cannot lean on knowing the words."""

from __future__ import annotations

import string
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

from butfor.read.training.lexicon import Concept, Entry, Scene, scenes


def stretched_scene(rng: Random, scene: Scene) -> Scene:
    """A scene with long, many-part phrases, which must each stay one mention."""
    other = rng.choice(scenes())
    concepts = tuple(
        _stretched(rng, concept, other) if rng.random() < 0.6 else concept
        for concept in scene.concepts
    )
    return replace(scene, concepts=concepts)


def _stretched(rng: Random, concept: Concept, other: Scene) -> Concept:
    def some(*kinds: str) -> Entry:
        for scene in (other, *rng.sample(scenes(), 20)):
            found = [e for each in scene.concepts for e in each.on + each.off if e.kind in kinds]
            if found:
                return rng.choice(found)
        return Entry("noun", "work")

    def pick(choices: str) -> str:
        return rng.choice(choices.split("|"))

    name, verb, adjective = rng.choice(concept.names), some("verb"), some("adj").text
    thing = rng.choice(rng.choice(other.concepts).names).removeprefix("the ")
    bare = name.removeprefix("the ")
    degree = pick("high|low|high|low|large|small|good|poor|normal|long|short|strong|weak")
    limit = pick("higher|lower|more|less|above|better")
    skill = pick("able|willing|ready|allowed|keen|free")
    names = (
        f"{pick('ability|readiness|decision|permission|chance')} to {verb.verb(0)}",
        f"{pick('access|closeness|exposure|attitude')} to {pick('a|the|')} {thing}",
        f"{adjective} {bare} {pick('status|level|type|score|history')}",
        f"the {other.unit} {pick('in|at|on|near')} the {thing}",
        f"{other.unit}'s {bare}",
        f"{bare} {pick('taken|given|used|received|spent|chosen')}",
        pick("hidden|unobserved|unknown|unmeasured|other")
        + pick(" factors| causes| traits| confounder| influences"),
        pick(f"{other.unit}|the {other.unit}"),
    )
    states = (
        [
            Entry("pred", f"{skill} to {verb.verb(0)}"),
            Entry("noun", f"being {skill} to {verb.verb(0)}"),
            Entry("can", verb.text),
        ],
        [
            Entry(
                kind,
                f"{pick('a |' if kind == 'has' else '')}{adjective} {bare} or {limit}",
            )
            for kind in ("has", "noun")
        ],
        [
            Entry(
                "noun",
                f"{verb.verb(4).split()[0]} of {pick('all|any|the|')} {adjective} {other.units}",
            ),
            verb,
        ],
        [
            Entry("noun", f"{bare} of {pick(adjective + '|')} {thing}"),
            Entry("pred", f"{adjective} {pick('to|from|in|by')} {thing}"),
        ],
        [
            Entry("state", degree, bare),
            Entry("noun", f"{degree} {bare}"),
            Entry("has", f"a {degree} {bare}"),
        ],
        [Entry("state", degree, bare), Entry("noun", f"{degree} {adjective} {bare}")],
        [
            Entry("noun", f"{bare} {pick('active|inactive|raised|lowered|open')}"),
            Entry("noun", f"{other.unit} with {thing}"),
        ],
        [
            Entry(
                "verb",
                f"live/lives/lived/lived/living {pick('near|next to|away from|beside')} a {thing}",
            ),
            Entry("noun", f"{pick('next to|away from|near')} a {thing}"),
        ],
        [
            Entry("noun", f"the {other.unit}'s {bare}"),
            Entry(
                "who",
                f"{other.unit} to a {adjective} {thing}/{other.units} to a {adjective} {thing}",
            ),
        ],
    )
    return Concept(tuple(rng.sample(names, 2)), tuple(rng.choice(states)))


def invented_scene(rng: Random, vocabulary: Sequence[str]) -> Scene:
    """A scene whose names mean nothing, so that only a sentence's form can give their roles."""
    noun = rng.choice(("event", "factor", "signal", "variable", "node", "switch", "condition"))
    letter = rng.choice(string.ascii_lowercase)
    styles: tuple[Callable[[], str], ...] = (
        lambda: _nonsense(rng),
        lambda: _nonsense(rng),
        lambda: _nonsense(rng),
        lambda: rng.choice(vocabulary),
        lambda: f"{letter}{rng.randrange(13)}",
        lambda: rng.choice(string.ascii_uppercase),
        lambda: f"{rng.choice(vocabulary)} {noun}",
        lambda: f"{noun} {rng.choice(string.ascii_uppercase)}",
        lambda: rng.choice((" ", " ", "_", " of ", " by ")).join(rng.sample(vocabulary, 2)),
    )
    invent = rng.choice(styles)
    concepts = tuple(
        Concept((name,), tuple(Entry(kind, name) for kind in ("noun", "flag", "pred", "has")))
        for name in (invent() for _ in range(12))
    )
    model = rng.choice(scenes())
    return Scene(model.unit, model.units, concepts, model.is_people)


def _nonsense(rng: Random) -> str:
    onsets = [*"bcdfghjklmnpqrstvwxyz", "bl", "cr", "dr", "fl", "gr", "pl", "sk", "sn", "tr", ""]
    word = "".join(rng.choice(onsets) + rng.choice("aeiouy") for _ in range(rng.choice((1, 1, 2))))
    return word + "".join(
        rng.choices("bdfgklmnpqrtvxz", k=rng.choice((0, 1, 1, 2)) or len(word) < 4)
    )
