"""Runs the first three stages and asks a question, again and again until the gold is proved."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from random import Random

from butfor.errors import InputError
from butfor.generator import graphs
from butfor.generator.asking import Aim, draw_question, take_aim, with_limit
from butfor.generator.chance import stream
from butfor.generator.domain import Scene
from butfor.generator.exclusion import fingerprint
from butfor.generator.gold import Redraw, Solved, Solver, span
from butfor.generator.grounding import ground
from butfor.generator.mechanisms import draw_mechanisms
from butfor.generator.noise.sites import pick_row
from butfor.generator.options import Recipe
from butfor.generator.plans import Plan
from butfor.generator.story import HiddenCause, Node, Premise, Story, Table
from butfor.model.answer import Status
from butfor.model.item import Gold
from butfor.model.model import Model

_CLEAR_GAP = 0.05
_CLEAR_GAP_OF_MEANS = 1.0
_MOST_DRAWS = 600
_CHOOSY_DRAWS = 150
"""After so many, a story may go without the wished-for shape, types or gap from conditioning."""
_REMINDER_CHANCE = 0.15


class Excluded(Redraw):
    reason = "excluded"


@dataclass(frozen=True)
class CleanStory:
    story: Story
    model: Model
    solver: Solver
    solved: Solved
    skeleton: graphs.Skeleton
    redraws: Counter[str]


def draw_clean(recipe: Recipe, plan: Plan, number: int) -> CleanStory:
    """The same whatever the noise, as it draws on a stream of its own."""
    rng = stream(recipe.seed, "story", number)
    redraws: Counter[str] = Counter()
    for draw in range(_MOST_DRAWS):
        try:
            return _draw(rng, recipe, plan, draw < _CHOOSY_DRAWS, redraws)
        except Redraw as redraw:
            redraws[redraw.reason] += 1
    source = recipe.model.name if recipe.model else plan.domain.name
    advice = "its models are excluded" if redraws["excluded"] else "choose other tasks or forms"
    raise InputError(
        f"{_MOST_DRAWS} draws from {source} gave no {plan.task} question of the form {plan.form} "
        f"on {plan.size} nodes; {advice}"
    )


def _draw(
    rng: Random, recipe: Recipe, plan: Plan, choosy: bool, redraws: Counter[str]
) -> CleanStory:
    if recipe.model:
        skeleton, nodes = recipe.model.draw(rng, plan.size)
        scene, aim = recipe.model.scene, take_aim(rng, skeleton, plan.task, plan.form)
        if plan.task == "attributional" and any(len(nodes[n].states) > 2 for n in aim.levers[1:]):
            raise Redraw  # "Make it false" would not say which other state is meant.
    else:
        types = (
            plan.types if choosy else frozenset(t for t in sorted(plan.types) if rng.random() < 0.5)
        )
        skeleton, scene, aim, nodes = _invent(rng, replace(plan, types=types), choosy)
    question, case = draw_question(rng, skeleton, nodes, aim)
    hidden: tuple[HiddenCause, ...] = ()
    if skeleton.confounded:
        hidden = (HiddenCause(rng.choice(scene.hidden), skeleton.treatment, skeleton.outcome),)
    story = Story(scene, nodes, hidden, case, question)
    solver = Solver()
    solved = solver.solve(story)
    low, high = span(solved.gold)
    if question.is_choice and (solved.best is None or _rows_in(story) < 2):
        raise Redraw  # A choice that hangs on one number could end in a tie if that were hidden.
    if not question.mean_of and choosy and (high < 0.03 or low > 0.97 or high - low > 0.8):
        raise Redraw  # All but certain, or all but unknown: the numbers would hardly matter.
    if solved.gold.status == Status.BOUNDED and not (hidden or recipe.model):
        raise Redraw
    wants_gap = plan.seeing_differs and choosy and skeleton.shape not in ("pair", "given")
    if wants_gap and not _seeing_differs(solver, story, solved.gold):
        raise Redraw
    if plan.form == "yes-no":
        story = replace(story, question=with_limit(rng, question, solved.gold, plan.verdict))
        solved = solver.solve(story)
    model = story.model()
    if recipe.excluded and fingerprint(model) in recipe.excluded:
        raise Excluded
    if _rows_in(story) > 3 and rng.random() < _REMINDER_CHANCE:
        # A premise that agrees with the story, so that having one is no sign of a contradiction.
        node, row, chances = pick_row(rng, story)
        premise = Premise(node.name, row, chances)
        story = replace(story, premise=premise, touched=frozenset({(node.name, row)}))
    return CleanStory(story, model, solver, solved, skeleton, redraws)


def _rows_in(story: Story) -> int:
    mechanisms = (node.mechanism for node in story.nodes.values())
    return sum(len(each.rows) for each in mechanisms if isinstance(each, Table))


def _seeing_differs(solver: Solver, story: Story, doing: Gold) -> bool:
    if doing.value is None:
        return True  # Conditioning gives a number where intervening gives a range.
    question = story.question
    facts = (question.changes[0].event,)
    seeing = replace(question, task="observational", changes=(), facts=facts)
    seen, _ = span(solver.solve(replace(story, question=seeing)).gold)
    return abs(seen - doing.value) >= (_CLEAR_GAP_OF_MEANS if question.mean_of else _CLEAR_GAP)


def _invent(
    rng: Random, plan: Plan, choosy: bool
) -> tuple[graphs.Skeleton, Scene, Aim, dict[str, Node]]:
    links = plan.domain.links
    size = plan.size - ("continuous" in plan.types)
    shapes = [
        name
        for name in (plan.shapes if choosy else graphs.SHAPES)
        if graphs.SHAPES[name].size <= size and graphs.holds(links, name)
    ]
    skeleton = graphs.draw_graph(rng, links, rng.choice(shapes or ["pair"]), size)
    if not skeleton:
        raise Redraw
    grounded = ground(rng, skeleton, plan.domain, plan.grounding)
    aim = take_aim(rng, grounded.skeleton, plan.task, plan.form)
    if not (nodes := draw_mechanisms(rng, grounded, plan.types, aim.levers, aim.determined)):
        raise Redraw
    return grounded.skeleton, grounded.scene, aim, nodes
