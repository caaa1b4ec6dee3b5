"""Steps 1 and 2 of NoisyCausal's method: the variables and numbers, then the graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import combinations
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from butfor.llm.conversation import Conversation, say_until_parsed
from butfor.llm.messages import Unusable
from butfor.llm.structured import find_json, say_json
from butfor.methods._shapes import Name, Shape
from butfor.methods.base import Problem, prompt
from butfor.methods.graphing.layout import list_edges, list_variables
from butfor.methods.graphing.sentences import links_in
from butfor.methods.graphing.sketch import Link, Sketch, Variable, cycle_in, without_cycles

MOST_CALLS = 6
"""Three requests, each with one repair."""
MOST_VARIABLES = 60
MOST_LISTED_PAIRS = 66
"""Those of 12 variables. With more, the llm reports only the pairs that may be linked."""
SURE, DOUBTFUL = 0.7, 0.3
"""A link is kept from the first confidence up, dropped below the second, and deferred between."""


class Style(StrEnum):
    STRUCTURED = "structured"
    NATURAL = "natural"


def _fraction(confidence: float) -> float:
    return confidence / 100 if confidence > 1 else confidence


def _as_text(value: object) -> str:
    return "" if value is None else str(value)


_Text = Annotated[str, BeforeValidator(_as_text)]


class _Variable(Shape):
    name: Name
    meaning: _Text = ""
    latent: bool = False
    value: _Text = ""


class _Contents(Shape):
    variables: list[_Variable] = Field(min_length=1, max_length=MOST_VARIABLES)
    numbers: tuple[str, ...] = ()


class _Pair(Shape):
    pair: tuple[Name, Name]
    direction: Annotated[Literal["->", "<-", "none"], BeforeValidator(lambda d: str(d).lower())]
    confidence: Annotated[float, Field(ge=0, le=100), AfterValidator(_fraction)]

    @property
    def link(self) -> Link:
        return self.pair if self.direction == "->" else (self.pair[1], self.pair[0])


class _Pairs(Shape):
    pairs: list[_Pair]


class _Edge(Shape):
    cause: Name
    effect: Name


class _Edges(Shape):
    edges: list[_Edge]


def extract(
    problem: Problem, style: Style = Style.STRUCTURED, steps: dict[str, Any] | None = None
) -> Conversation[Sketch]:
    """The sketch of a story, with no cycle. What is found on the way is written in `steps`."""
    steps = {} if steps is None else steps
    asking = prompt("graph-guided/variables", story=problem.story)
    contents = yield from say_json(asking, _Contents, "variables")
    variables = {each.name: Variable(**each.model_dump()) for each in contents.variables}
    sketch = Sketch(tuple(variables.values()), numbers=contents.numbers)
    steps |= {name: found for name, found in sketch.to_steps().items() if name != "graph"}

    links: list[Link] = []
    if len(variables) > 1 and style is Style.NATURAL:
        links = yield from _links_from_prose(problem, sketch)
    elif len(variables) > 1:
        links = yield from _links_from_pairs(problem, sketch, steps)
    sketch = replace(sketch, edges=without_cycles(links))
    steps |= sketch.to_steps()
    steps["cut_from_cycles"] = [list(link) for link in links if link not in sketch.edges]
    return sketch


def _links_from_prose(problem: Problem, sketch: Sketch) -> Conversation[list[Link]]:
    asking = prompt("graph-guided/natural", story=problem.story, names=", ".join(sketch.names))
    return say_until_parsed(asking, partial(links_in, names=sketch.names), "links")


def _links_from_pairs(
    problem: Problem, sketch: Sketch, steps: dict[str, Any]
) -> Conversation[list[Link]]:
    """The links that pass the check, the surest first."""
    shown = {"story": problem.story, "variables": list_variables(sketch.variables, values=False)}
    asking = prompt("graph-guided/pairs", pairs=_pairs_to_judge(sketch.names), **shown)
    confidence = yield from say_until_parsed(asking, partial(_confidences, sketch), "pairs")
    sure = [link for link, level in confidence.items() if level >= SURE]
    deferred = [link for link, level in confidence.items() if DOUBTFUL <= level < SURE]
    steps["proposed"] = [[*link, level] for link, level in confidence.items()]
    steps["deferred"] = [list(link) for link in deferred]

    cycle = " -> ".join(cycle_in(sure))
    asking = prompt(
        "graph-guided/check",
        edges=list_edges(sure),
        deferred=list_edges(deferred),
        cycle=f" The draft has one, which you must break: {cycle}." if cycle else "",
        **shown,
    )
    links = yield from say_until_parsed(asking, partial(_checked_links, sketch), "check")
    return sorted(links, key=lambda link: -confidence.get(link, DOUBTFUL))


def _pairs_to_judge(names: Sequence[str]) -> str:
    pairs = [f"{first}, {second}" for first, second in combinations(names, 2)]
    if len(pairs) > MOST_LISTED_PAIRS:
        return "There are too many to list. Consider each, and report those that may be linked."
    return "\n".join(pairs)


def _confidences(sketch: Sketch, reply: str) -> dict[Link, float]:
    linked = [each for each in find_json(reply, _Pairs).pairs if each.direction != "none"]
    _check_names((each.pair for each in linked), sketch)
    return {each.link: each.confidence for each in linked}


def _checked_links(sketch: Sketch, reply: str) -> list[Link]:
    links = [(edge.cause, edge.effect) for edge in find_json(reply, _Edges).edges]
    _check_names(links, sketch)
    return list(dict.fromkeys(links))


def _check_names(links: Iterable[Link], sketch: Sketch) -> None:
    if unknown := sorted({name for link in links for name in link} - set(sketch.names)):
        raise Unusable(f"these are not among the variables: {', '.join(unknown)}")
