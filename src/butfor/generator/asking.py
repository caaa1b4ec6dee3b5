"""Chooses a question of each task, about a case sampled from the story's own mechanisms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from butfor.generator.gold import Redraw, span
from butfor.generator.graphs import Skeleton
from butfor.generator.mechanisms import sample
from butfor.generator.question import Change, Question
from butfor.generator.story import Level, Node, Rule
from butfor.model.events import Event, State
from butfor.model.item import Gold

_MEAN_CHANCE = 0.6
_SAMPLES = 20


@dataclass(frozen=True)
class Aim:
    """What a question will turn on. It is fixed before the mechanisms, which must suit it."""

    task: str
    form: str
    levers: tuple[str, ...]
    determined: frozenset[str]
    mediator: str | None = None


def take_aim(rng: Random, skeleton: Skeleton, task: str, form: str) -> Aim:
    graph, treatment, outcome = skeleton.graph, skeleton.treatment, skeleton.outcome
    if task == "observational":
        return Aim(task, form, (), frozenset())
    levers = [treatment]
    upstream = graph.ancestors(outcome)
    if form == "choice":
        pool = graph.parents[outcome] if task == "attributional" else graph.order
        others = [name for name in pool if name in upstream and name not in (treatment, outcome)]
        if not others:
            raise Redraw
        levers += rng.sample(others, min(2, len(others)))
        rng.shuffle(levers)
    between = upstream & graph.descendants(*(c for n in levers for c in graph.children[n]))
    if task == "counterfactual":
        mediators = [name for name in graph.parents[outcome] if name in between]
        if mediators and treatment in graph.parents[outcome]:
            mediator = rng.choice(mediators)
            return Aim(task, form, (treatment, mediator), frozenset(), mediator)
        by_rule = len(graph.parents[outcome]) > 1 and not skeleton.confounded
        by_rule = by_rule and (skeleton.shape == "converging" or rng.random() < 0.6)
        if by_rule or skeleton.shape == "pair":
            return Aim(task, form, (treatment,), frozenset(between))
    return Aim(task, form, tuple(levers), frozenset(between if task == "attributional" else ()))


def draw_question(
    rng: Random, skeleton: Skeleton, nodes: Mapping[str, Node], aim: Aim
) -> tuple[Question, dict[str, State | float]]:
    graph, target = skeleton.graph, skeleton.outcome
    case = _telling_case(rng, nodes, aim, target)
    if aim.task == "observational" and skeleton.shape != "collider" and rng.random() < 0.3:
        target = skeleton.treatment  # Reasoning from an effect back to its cause.

    def seen(*names: str) -> tuple[Event, ...]:
        return tuple(Event(name, case[name]) for name in names)

    def some(names: Sequence[str], least: int = 0) -> list[str]:
        most = min(len(names), 2 + len(nodes) // 10)
        return rng.sample(names, rng.randint(min(least, most), most))

    def change(name: str, state: State | float) -> Change:
        states = nodes[name].states
        kept = states[states.index(state)]
        return Change(name, kept, rng.choice([each for each in states if each != kept]))

    node = nodes[target]
    outcome = Event(target, rng.choice((*node.states, node.states[-1])))
    mean_of = node.measure if aim.form == "number" and rng.random() < _MEAN_CHANCE else None
    others = [name for name in nodes if name != target and name not in aim.levers]
    if aim.task == "observational":
        if aim.form != "choice":
            evidence = seen(*_informative(rng, skeleton, target, some(others, 1)))
            return Question(aim.task, outcome, (), (), evidence, mean_of), case
        if len(others) < 2:
            raise Redraw
        picked = rng.sample(others, min(3, len(others)))
        changes = tuple(change(name, rng.choice(nodes[name].states)) for name in picked)
        evidence = seen(*some([name for name in others if name not in picked]))
        return Question(aim.task, seen(target)[0], changes, seen(target), evidence), case

    # What a lever cannot affect reads the same before and after the change.
    affected = graph.descendants(*aim.levers)
    steady = [name for name in others if name not in affected or name in aim.determined]
    # To see one of these would close a back door, or leave a rule nothing to decide.
    barred = graph.parents[target] + skeleton.core
    evidence = seen(*some([name for name in steady if name not in barred]))
    if aim.task == "interventional":
        changes = tuple(change(name, rng.choice(nodes[name].states)) for name in aim.levers)
        return Question(aim.task, outcome, changes, (), evidence, mean_of), case
    if aim.task == "attributional":
        changes = tuple(change(name, _push(node, name, case)) for name in aim.levers)
        facts = seen(target) if aim.form == "choice" else seen(*aim.levers, target)
        return Question(aim.task, seen(target)[0], changes, facts, evidence), case
    actual = change(skeleton.treatment, case[skeleton.treatment])
    imagined = Change(actual.variable, actual.other, actual.state)
    facts = seen(actual.variable, target) if aim.determined else seen(actual.variable)
    return Question(aim.task, outcome, (imagined,), facts, evidence, mean_of, aim.mediator), case


def with_limit(rng: Random, question: Question, gold: Gold, verdict: str) -> Question:
    """The question as one whose answer is `verdict`.

    The limit lies near the value, on either side by the toss of a coin, so that neither its size
    nor the words "more" and "less" tell the answer.
    """
    low, high = span(gold)
    gap = rng.uniform(0.025, 0.09)
    below, above = round(low - gap, 2), round(high + gap, 2)
    sides = [limit for limit in (below, above) if 0 < limit < 1]
    if not sides:
        raise Redraw
    limit = rng.choice(sides)
    return replace(question, limit=(">" if (limit == below) == (verdict == "yes") else "<", limit))


def _informative(rng: Random, skeleton: Skeleton, target: str, names: list[str]) -> list[str]:
    """The observed variables, amended if the answer could be read straight off the story."""
    graph = skeleton.graph
    effects = graph.descendants(target) - {target}
    if not effects.isdisjoint(names) or not set(names).issuperset(graph.parents[target]):
        return names
    if effects:
        return [*names[:1], rng.choice(sorted(effects))]
    unseen = rng.choice(graph.parents[target])
    return [name for name in names if name != unseen]


def _telling_case(
    rng: Random, nodes: Mapping[str, Node], aim: Aim, outcome: str
) -> dict[str, State | float]:
    """A case whose outcome leaves open what brought it about: an `or` that holds, say."""
    node = nodes[outcome]
    if outcome not in aim.determined:
        return sample(rng, nodes)
    for _ in range(_SAMPLES):
        case = sample(rng, nodes)
        if isinstance(node.mechanism, Rule) and case[outcome] != (node.mechanism.joiner == "or"):
            continue
        if aim.form == "choice" or _push(node, aim.levers[0], case) == case[aim.levers[0]]:
            return case
    raise Redraw


def _push(node: Node, cause: str, case: Mapping[str, State | float]) -> State | float:
    """The state of a direct cause that favours what the node did; else the state that it had."""
    match node.mechanism:
        case Rule(_, events):
            favours = {event.variable: event.state is True for event in events}
        case Level(_, shifts):
            favours = {event.variable: shift > 0 for event, shift in shifts}
        case _:
            favours = {}
    return favours[cause] == case[node.name] if cause in favours else case[cause]
