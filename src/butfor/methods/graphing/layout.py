"""Steps 3 and 4 of NoisyCausal's method: lay a sketch out with its story, and reason on it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum

from butfor.llm.conversation import Conversation, say, say_until_parsed
from butfor.llm.messages import Unusable
from butfor.llm.stated import StatedAnswer
from butfor.methods.base import Problem, prompt
from butfor.methods.graphing.sketch import Link, Sketch, Variable

_NOTHING = "(none)"


class Layout(StrEnum):
    FULL = "full"
    NO_GRAPH = "no graph"
    EDGES_ONLY = "edges only"
    PROSE = "prose"
    """All that the full layout holds, in sentences and without its headings."""


def reason(
    problem: Problem, sketch: Sketch, layout: Layout = Layout.FULL
) -> Conversation[StatedAnswer | None]:
    return problem.find_answer((yield from say(lay_out(problem, sketch, layout), "answer")))


def lay_out(problem: Problem, sketch: Sketch, layout: Layout = Layout.FULL) -> str:
    if layout is Layout.PROSE:
        return prompt("graph-guided/prose", problem=problem.text, notes=_in_prose(sketch))
    blocks = {
        "Story": problem.context,
        "Causal Graph": list_edges(sketch.edges),
        "Observed Variables": list_variables(v for v in sketch.variables if not v.latent),
        "Latent Variables": list_variables(v for v in sketch.variables if v.latent),
        "Numbers": "\n".join(sketch.numbers) or _NOTHING,
        "Question": replace(problem, context="").text,
    }
    if layout is Layout.NO_GRAPH:
        del blocks["Causal Graph"]
    if layout is Layout.EDGES_ONLY:
        del blocks["Observed Variables"], blocks["Latent Variables"], blocks["Numbers"]
    shown = (f"[{heading}]\n{text}" for heading, text in blocks.items() if text)
    return prompt("graph-guided/answer", blocks="\n\n".join(shown))


def paraphrased(problem: Problem) -> Conversation[Problem]:
    """The problem with its question in other words. It takes at most two calls."""
    asking = prompt("graph-guided/paraphrase", story=problem.context, question=problem.question)
    return replace(problem, question=(yield from say_until_parsed(asking, _question, "paraphrase")))


def list_edges(edges: Iterable[Link]) -> str:
    return "\n".join(f"{cause} -> {effect}" for cause, effect in edges) or _NOTHING


def list_variables(variables: Iterable[Variable], values: bool = True) -> str:
    return "\n".join(
        variable.name
        + (" (latent: never observed)" if variable.latent else "")
        + (f": {variable.meaning}" if variable.meaning else "")
        + (f" [in the question: {variable.value}]" if values and variable.value else "")
        for variable in variables
    )


def _in_prose(sketch: Sketch) -> str:
    sentences = []
    for each in sketch.variables:
        if each.meaning:
            sentences.append(f"By {each.name} I mean {each.meaning.rstrip('.')}.")
        if each.latent:
            sentences.append(f"Nobody observes {each.name}.")
        if each.value:
            sentences.append(f"In the question, {each.name} is {each.value}.")
    sentences += (f"It seems that {a} directly affects {b}." for a, b in sketch.edges)
    if sketch.numbers:
        sentences.append(f"We are told that {', and that '.join(sketch.numbers)}.")
    return " ".join(sentences)


def _question(reply: str) -> str:
    _, found, question = reply.replace("**", "").rpartition("Question:")
    if not found or not question.strip():
        raise Unusable('it has no line that begins with "Question:"')
    return question.strip()
