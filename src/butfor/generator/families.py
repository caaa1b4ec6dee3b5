"""A family of items: one clean story, and its variants under noise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from butfor.generator.chance import digest, stream
from butfor.generator.clean import CleanStory, draw_clean
from butfor.generator.gold import Redraw, Solved
from butfor.generator.graphs import signature
from butfor.generator.noise import KINDS
from butfor.generator.options import NoiseSetting, Recipe
from butfor.generator.plans import plan_family
from butfor.generator.story import Story
from butfor.generator.wording.questions import options
from butfor.generator.wording.telling import Teller
from butfor.model.item import Clean, Item, Noise, Role, Type, VariableInfo
from butfor.model.notation import write_query
from butfor.model.query import Comparison

VERSION = 1
"""Raised by any change that makes a seed give other items."""

_MOST_DRAWS = 30
_DRAWS_AS_ASKED = 12
"""After so many, other severities are tried, and with a noise count, other kinds."""


def family(recipe: Recipe, number: int, start: int = 0) -> Iterator[Item]:
    """The family's rows whose index is `start` or more."""
    plan = plan_family(recipe, number)
    drawn = draw_clean(recipe, plan, number)
    teller = Teller(stream(recipe.seed, "wording", number), drawn.story, plan.form)
    clean, choices, queries = _told(teller, drawn.story, drawn.solved)
    name = f"{recipe.seed}-{number}-{digest(clean.text)[:6]}"
    first = Item(
        id=f"{name}-{digest(clean.text, 0)[:6]}",
        family=name,
        **vars(clean),
        options=choices,
        option_queries=queries,
        clean=clean,
        noise=(),
        task=plan.task,
        form=plan.form,
        domain=recipe.model.name if recipe.model else plan.domain.name,
        grounding="given" if recipe.model else plan.grounding,
        shape=drawn.skeleton.shape,
        graph=signature(drawn.model.graph),
        nodes=len(drawn.model.variables),
        variables=_variables(drawn),
        seed=recipe.seed,
        index=number * recipe.family_size,
        generator=VERSION,
        redraws=dict(drawn.redraws),
    )
    for place, settings in enumerate(_rows(recipe, number)):
        index = first.index + place
        if index < start or settings is None:
            continue
        if not settings:
            yield first
            continue
        redraws = Counter(first.redraws if recipe.noise_count else {})
        if noisy := _add_noise(recipe, number, drawn, settings, redraws):
            story, solved, noise = noisy
            told, choices, queries = _told(teller, story, solved)
            changes = {
                **vars(told),
                "id": f"{name}-{digest(told.text, place)[:6]}",
                "option_queries": queries,
                "noise": noise,
                "index": index,
                "redraws": dict(redraws),
            }
            yield Item(**vars(first) | changes)


def _rows(recipe: Recipe, number: int) -> list[list[NoiseSetting] | None]:
    """The kinds of noise in each row. `None` is a row whose kind did not come up."""
    if not recipe.noise_count:
        return [[], *([each] if _comes_up(recipe, number, each) else None for each in recipe.noise)]
    drawn = _some_kinds(stream(recipe.seed, "kinds", number), recipe.noise, recipe.noise_count)
    return [[each for each in drawn if _comes_up(recipe, number, each)]]


def _comes_up(recipe: Recipe, number: int, setting: NoiseSetting) -> bool:
    sure = setting.probability == 1
    return sure or stream(recipe.seed, setting.kind, number).random() < setting.probability


def _some_kinds(rng: Random, settings: Sequence[NoiseSetting], count: int) -> list[NoiseSetting]:
    """In the order in which kinds compose."""
    in_order = [each for kind in KINDS for each in settings if each.kind == kind]
    drawn = rng.sample(in_order, count)
    return [each for each in in_order if each in drawn]


def _add_noise(
    recipe: Recipe,
    number: int,
    drawn: CleanStory,
    settings: Sequence[NoiseSetting],
    redraws: Counter[str],
) -> tuple[Story, Solved, tuple[Noise, ...]] | None:
    """Only the noise is drawn again, so the clean story stays as it was."""
    rng = stream(recipe.seed, "noise", number, *(each.kind for each in settings))
    for draw in range(_MOST_DRAWS):
        story, records = drawn.story, []
        if recipe.noise_count and draw >= _DRAWS_AS_ASKED:
            possible = [each for each in recipe.noise if _comes_up(recipe, number, each)]
            settings = _some_kinds(rng, possible, len(settings))
        try:
            for setting in settings:
                severity = setting.severity if draw < _DRAWS_AS_ASKED else rng.choice((0.0, 1.0))
                story, change = KINDS[setting.kind](rng, story, severity)
                sides = {side: change.get(side, "") for side in ("before", "after")}
                records.append(Noise(setting.kind, severity, change | sides))
            return story, drawn.solver.solve(story), tuple(records)
        except Redraw as redraw:
            redraws[redraw.reason] += 1
    return None


def _told(
    teller: Teller, story: Story, solved: Solved
) -> tuple[Clean, tuple[str, ...], tuple[str, ...]]:
    """What a row holds of one story, then its options and their queries."""
    question, gold = story.question, solved.gold
    quantities, choices = question.quantities(), options(teller.words, question)
    if question.limit:
        queries = [write_query(Comparison(quantities[0], *question.limit))]
    else:
        queries = [write_query(quantity) for quantity in quantities]
    if solved.best is not None:
        gold = replace(gold, choice=choices[solved.best])
    query = queries[solved.best or 0]
    model = story.notation(teller.overruled(story))
    told = Clean(teller.tell(story), model, query, gold, story.observation)
    return told, choices, tuple(queries) if choices else ()


def _variables(drawn: CleanStory) -> tuple[VariableInfo, ...]:
    model, graph = drawn.model, drawn.model.graph

    def kind(name: str) -> Type:
        if name in model.continuous:
            return "continuous"
        return "categorical" if name in model.categories else "binary"

    def role(name: str) -> Role:
        if name == drawn.skeleton.outcome:
            return "outcome"
        if not graph.parents[name]:
            return "cause"
        return "mediator" if graph.children[name] else "symptom"

    return tuple(VariableInfo(n, kind(n), role(n), n not in model.latent) for n in graph.order)
