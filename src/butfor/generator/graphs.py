"""Stage 1: a connected graph, made by placing a shape among the allowed links and growing it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from random import Random

from butfor.generator.chance import digest
from butfor.model.graph import Graph

_MOST_PARENTS = 3
_CROSS_LINK_CHANCE = 0.25


@dataclass(frozen=True)
class Shape:
    """Edges between letters: x is the treatment and y the outcome. Each edge after the first
    touches an earlier one.
    """

    edges: tuple[str, ...]
    confounded: bool = False
    """Whether x and y have a hidden common cause."""

    @property
    def letters(self) -> list[str]:
        return list(dict.fromkeys("".join(self.edges)))

    @property
    def size(self) -> int:
        return len(self.letters) + self.confounded


SHAPES = {
    "pair": Shape(("xy",)),
    "chain": Shape(("xm", "my")),
    "fork": Shape(("zx", "zy")),
    "collider": Shape(("xc", "yc")),
    "converging": Shape(("xy", "wy")),
    "confounding": Shape(("xy", "zx", "zy")),
    "mediation": Shape(("xy", "xm", "my")),
    "front-door": Shape(("xm", "my"), confounded=True),
    "instrument": Shape(("xy", "zx"), confounded=True),
    "back-door": Shape(("xy", "ax", "za", "zb", "by")),
    "long-back-door": Shape(("xm", "my", "cy", "bc", "zb", "za", "ax")),
    "confounded-mediation": Shape(("xy", "xm", "my", "ax", "za", "zb", "by")),
}


@dataclass(frozen=True)
class Skeleton:
    shape: str
    graph: Graph
    treatment: str
    outcome: str
    confounded: bool = False

    @property
    def core(self) -> tuple[str, ...]:
        """The nodes of the shape, from which the rest grew."""
        return self.graph.nodes[: len(SHAPES[self.shape].letters) if self.shape in SHAPES else 0]


def draw_graph(rng: Random, links: Graph, shape_name: str, size: int) -> Skeleton | None:
    """A graph of `size` nodes, a hidden cause included, or nothing if the links run out."""
    shape = SHAPES[shape_name]
    if not (places := _place(rng, links, shape, {})):
        return None
    parents: dict[str, list[str]] = {name: [] for name in places.values()}
    for edge in shape.edges:
        parents[places[edge[1]]].append(places[edge[0]])
    treatment, outcome = places["x"], places["y"]
    # A further parent of either would double the rows that the story must state.
    closed = {treatment, outcome} if shape.confounded else set()
    while len(parents) < size - shape.confounded:
        if not _grow(rng, links, parents, closed):
            return None
    edges = tuple((cause, effect) for effect, causes in parents.items() for cause in causes)
    return Skeleton(shape_name, Graph(tuple(parents), edges), treatment, outcome, shape.confounded)


@lru_cache(maxsize=256)
def holds(links: Graph, shape_name: str) -> bool:
    """Whether the shape occurs anywhere among the links."""
    return _place(Random(0), links, SHAPES[shape_name], {}) is not None


def signature(graph: Graph) -> str:
    """The same for graphs that differ only in their names, by refining each node's colour."""
    parents, children = graph.parents, graph.children
    above: dict[str, int] = {}
    below: dict[str, int] = {}
    # Python hashes tuples of integers alike in every process.
    for name in graph.order:
        above[name] = hash((len(children[name]), *sorted([above[p] for p in parents[name]])))
    for name in reversed(graph.order):
        below[name] = hash((above[name], *sorted([below[c] for c in children[name]])))
    return digest(sorted(below.values()))[:12]


def _place(
    rng: Random, links: Graph, shape: Shape, places: dict[str, str]
) -> dict[str, str] | None:
    letter = next((each for each in shape.letters if each not in places), None)
    if letter is None:
        return places
    needs = [
        links.children[places[edge[0]]] if edge[1] == letter else links.parents[places[edge[1]]]
        for edge in shape.edges
        if letter in edge and edge.replace(letter, "") in places
    ]
    fitting = [name for name in (needs[0] if needs else links.nodes) if name not in places.values()]
    for need in needs[1:]:
        fitting = [name for name in fitting if name in need]
    while fitting:
        name = fitting.pop(rng.randrange(len(fitting)))
        if found := _place(rng, links, shape, {**places, letter: name}):
            return found
    return None


def _grow(rng: Random, links: Graph, parents: dict[str, list[str]], closed: set[str]) -> bool:
    """Add a cause or an effect of some node, which makes a chain, a fork or a collider."""
    has_room = [n for n, of in parents.items() if len(of) < _MOST_PARENTS and n not in closed]
    roomy = [name for name in has_room if len(parents[name]) < _MOST_PARENTS - 1]
    # New causes come first, since they bear on the answer where new effects may not.
    for effects, chance in ((roomy, 0.65), (has_room, 0.1), ([], 1.0), (has_room, 1.0)):
        if rng.random() >= chance:
            continue
        if effects:
            edges = [(c, e) for e in effects for c in links.parents[e] if c not in parents]
        else:
            edges = [(c, e) for c in parents for e in links.children[c] if e not in parents]
        if not edges:
            continue
        cause, effect = rng.choice(edges)
        new = effect if cause in parents else cause
        others = [name for name in links.parents[new] if name in parents and name != cause]
        parents[new] = []
        parents[effect].append(cause)
        if others and not closed and rng.random() < _CROSS_LINK_CHANCE:
            parents[new].append(rng.choice(others))
        return True
    return False
