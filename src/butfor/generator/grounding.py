"""Stage 2: what the variables are. They make sense, go against sense, or have made-up names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random

from butfor.generator.domain import Concept, Domain, Measure, Scene
from butfor.generator.graphs import Skeleton
from butfor.model.graph import Graph

GROUNDINGS = ("plausible", "counterintuitive", "nonsense")

_ONSETS = "bl dr fl gl gr kr pl sk sn thr tr v z j qu"
_ENDINGS = "bex dric lorn mph nzle rvik sko thul vash xip mbo ntor"
_FRAMES = list(product(_ONSETS.split(), _ENDINGS.split()))
_PHRASES = ("have {}", "show {}", "carry {}", "give off {}")
_NONSENSE_NODES = 48


@dataclass(frozen=True)
class Grounded:
    skeleton: Skeleton
    scene: Scene
    concepts: Mapping[str, Concept]
    signs: Mapping[tuple[str, str], int]
    """For each edge, 1 if the cause makes the effect likelier, and -1 if less likely."""


def ground(rng: Random, skeleton: Skeleton, domain: Domain, grounding: str) -> Grounded:
    if grounding == "nonsense":
        return _nonsense(rng, skeleton)
    turn = -1 if grounding == "counterintuitive" else 1
    signs = {edge: turn * domain.signs[edge] for edge in skeleton.graph.edges}
    return Grounded(skeleton, domain.scene, domain.concepts, signs)


@cache
def nonsense_domain() -> Domain:
    """Links in plenty between numbered nodes, which `ground` names afresh for each story."""
    names = [str(number) for number in range(_NONSENSE_NODES)]
    edges = [(name, later) for i, name in enumerate(names) for later in names[i + 1 : i + 9]]
    scene = Scene("", "", False, "", (), ())
    return Domain("nonsense", scene, {}, Graph(tuple(names), tuple(edges)), {})


def _nonsense(rng: Random, skeleton: Skeleton) -> Grounded:
    graph = skeleton.graph
    # Two words never differ in their vowel alone, which would test eyesight more than reasoning.
    frames = rng.sample(_FRAMES, len(graph.nodes) + 7)
    words = [onset + rng.choice("aeio") + ending for onset, ending in frames]
    one, place, *spare = words[-7:]
    bystanders = tuple(f"have {word}" for word in spare[2:])
    many = one + ("es" if one.endswith(("x", "sh")) else "s")
    scene = Scene(one, many, False, f"on the planet {place.title()}", (*spare[:2],), bystanders)
    names = dict(zip(graph.nodes, words, strict=False))
    concepts = {word: _concept(rng, word) for word in names.values()}
    signs = {(names[cause], names[effect]): rng.choice((1, 1, -1)) for cause, effect in graph.edges}
    renamed = Skeleton(
        skeleton.shape,
        Graph(tuple(concepts), tuple(signs)),
        names[skeleton.treatment],
        names[skeleton.outcome],
        skeleton.confounded,
    )
    return Grounded(renamed, scene, concepts, signs)


def _concept(rng: Random, word: str) -> Concept:
    levels = {level: f"have {level} {word}" for level in ("low", "medium", "high")}
    measure = Measure(
        f"{word} score", "points", rng.randrange(40, 90, 5), rng.choice((4, 5, 8, 10))
    )
    return Concept(word, rng.choice(_PHRASES).format(word), levels, measure)
