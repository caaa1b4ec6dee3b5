"""Observations as counted statements that fit a model's graph.

Each variable is counted against only those that the graph lets it depend on, so chance
correlations in the sample do not contradict the graph. With hidden causes these are its district
among the variables before it, and that district's parents (Tian and Pearl, "A general
identification condition for causal effects", 2002).
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeAlias

from butfor.engine.actual.mechanics import Mechanics
from butfor.engine.sampling_error import reconciled
from butfor.errors import InputError, LimitError
from butfor.model.evaluation import Value, evaluate
from butfor.model.events import Event, Setting, State
from butfor.model.formats.table import Table
from butfor.model.mechanisms import has_noise
from butfor.model.model import Model
from butfor.model.notation import write_setting, write_statement
from butfor.model.query import Probability
from butfor.model.statements import Mechanism, Number, Stated

_Cases: TypeAlias = list[tuple[dict[str, State], int]]
"""Each distinct observation, less what it lacks, and how often it was made."""

MAX_STATEMENTS = 100_000


def with_observations(model: Model, table: Table) -> Model:
    """The model with what the table shows. A stratum that nobody falls in stays unknown.

    A probability that the model already states is kept, in place of the table's.
    """
    mechanics = Mechanics.of(model)
    observed, decided = set(table.columns), []
    for name, sources in mechanics.inputs.items():
        if observed.issuperset(sources):
            observed.add(name)
            decided.append(name)
    cases = _cases(model, mechanics, table, decided)

    stated = {_row(each.probability) for each in model.stated if each.relation == "="}
    statements = list(model.statements)
    for name, conditions in _factors(model, observed - model.continuous, set(decided)):
        for counted in _counted(model, name, conditions, cases):
            if _row(counted.probability) not in stated:
                statements.append(counted)
        if len(statements) > MAX_STATEMENTS:
            raise LimitError(f"{table.name} gives more than {MAX_STATEMENTS:,} probabilities")
    return reconciled(Model(tuple(statements)))


def _cases(model: Model, mechanics: Mechanics, table: Table, decided: Sequence[str]) -> _Cases:
    """The rows, with the variables that mechanisms decide worked out and checked."""
    cases = []
    for row, count in table.counts.items():
        case = {n: state for n, state in zip(table.columns, row, strict=True) if state is not None}
        world: dict[str, Value] = {**case}
        for name in decided:
            if all(source in world for source in mechanics.inputs[name]):
                value = evaluate(model.mechanisms[name], world)
                if world.setdefault(name, value) != value:
                    mechanism = write_statement(Mechanism(name, model.mechanisms[name]))
                    raise InputError(
                        f"{table.name}, line {table.lines[row]}: this row has "
                        f"{write_setting(Setting(name, case[name]))}, against `{mechanism}`"
                    )
                if name in model.categories:
                    case[name] = str(value)
                elif name not in model.continuous:
                    case[name] = bool(value)
        cases.append((case, count))
    return cases


def _factors(
    model: Model, observed: set[str], decided: set[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each observed variable that chance has a part in, with the variables to count it against."""
    graph = model.graph
    place = {name: number for number, name in enumerate(graph.order)}
    hidden_causes: defaultdict[str, set[Hashable]] = defaultdict(set)
    for number, pair in enumerate(graph.confounded):
        for name in pair:
            hidden_causes[name].add(number)
    parents: dict[str, set[str]] = {}
    districts: list[tuple[set[Hashable], set[str]]] = []
    for name in graph.order:
        parents[name], causes = set(), hidden_causes[name]
        for parent in graph.parents[name]:
            parents[name] |= {parent} if parent in observed else parents[parent]
            causes |= set() if parent in observed else hidden_causes[parent]
        if name in decided:
            causes.clear()
        elif name not in observed:
            causes.add(name)
        else:
            joined = [each for each in districts if each[0] & causes]
            districts = [each for each in districts if not each[0] & causes]
            conditions = parents[name].union(*(members for _, members in joined))
            if causes:
                districts.append((causes.union(*(each for each, _ in joined)), {name, *conditions}))
            # A threshold of stated noise has its probabilities already.
            if name not in model.mechanisms or not _is_numeric(model, name):
                yield name, sorted(conditions, key=place.__getitem__)


def _is_numeric(model: Model, name: str) -> bool:
    sources = model.graph.parents[name]
    return has_noise(model.mechanisms[name]) or not model.continuous.isdisjoint(sources)


def _counted(model: Model, name: str, conditions: Sequence[str], cases: _Cases) -> Iterator[Stated]:
    strata: defaultdict[tuple[State, ...], Counter[State]] = defaultdict(Counter)
    needed = {name, *conditions}
    for case, count in cases:
        if case.keys() >= needed:
            strata[tuple(case[condition] for condition in conditions)][case[name]] += count
    for stratum, tally in sorted(strata.items()):
        given = tuple(map(Event, conditions, stratum))
        total = tally.total()
        for state in model.categories.get(name, (True,)):
            number = Number(tally[state] / total, counts=(tally[state], total))
            yield Stated(Probability((Event(name, state),), given), number)


def _row(probability: Probability) -> Hashable:
    """What is the same for every entry in one row of a table."""
    variables = tuple((event.variable, event.world) for event in probability.events)
    return variables, frozenset(probability.given), probability.do
