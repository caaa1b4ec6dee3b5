"""Whether a model's statements can all hold: as written, after undoing rounding, or not at all."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from butfor.engine.algebra.bounds import witness
from butfor.engine.algebra.points import find_point
from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import Allowance, Infeasible, Program
from butfor.engine.knowledge import Knowledge, System
from butfor.engine.network import Network
from butfor.engine.tables import Move, Tables
from butfor.engine.terms import variables_in
from butfor.engine.unknowns import Unknowns
from butfor.model.model import Model
from butfor.model.statements import Mechanism, Number, Stated, Statement

_MAX_MOVABLE = 400
_CLASH_STEPS = 2_000_000
_TRIAL_STEPS = 100_000
_STEPS_PER_TRIAL = 5_000
_BUDGET = 10_000

Item = TypeVar("Item")


@dataclass(frozen=True)
class Consistent:
    knowledge: Knowledge
    moves: Sequence[Move]


@dataclass(frozen=True)
class Clash:
    statements: tuple[Statement, ...]


def examine(model: Model, relayed: Collection[str] = ()) -> Consistent | Clash:
    network, statements = Network(model, relayed=relayed), _discrete_statements(model)
    return reconcile(network, statements) or _minimal_clash(network, statements)


def agrees(model: Model) -> bool:
    """Whether no clash is found, without the work of naming one."""
    return reconcile(Network(model), _discrete_statements(model)) is not None


def _discrete_statements(model: Model) -> Sequence[Stated]:
    if not model.continuous:
        return model.stated
    return [s for s in model.stated if model.continuous.isdisjoint(variables_in([s.probability]))]


def reconcile(
    network: Network, statements: Sequence[Stated], allowance: Allowance | None = None
) -> Consistent | None:
    """The statements as written if they agree; else with numbers moved within their rounding."""
    try:
        as_written = Knowledge(network, statements, allowance)
    except Infeasible:
        return _after_rounding(network, statements, allowance)
    # With no point found and none ruled out, rounding may still be the reason.
    mended = _after_rounding(network, statements, allowance) if as_written.point is None else None
    return mended or Consistent(as_written, as_written.tables.moves)


def _after_rounding(
    network: Network, statements: Sequence[Stated], allowance: Allowance | None
) -> Consistent | None:
    # Rows of tables are the last to move: a rounded total should give way to its parts.
    others = Tables(network, statements).others
    bearing = _bearing_on(network, others, statements)
    for movable in (others, bearing) if len(bearing) > len(others) else (others,):
        with suppress(Infeasible):
            for moves in _candidate_moves(network, statements, movable, allowance):
                numbers = {id(stated): Number(value) for stated, value in moves}
                moved = [replace(s, number=numbers.get(id(s), s.number)) for s in statements]
                with suppress(Infeasible):
                    knowledge = Knowledge(network, moved)
                    return Consistent(knowledge, [*knowledge.tables.moves, *moves])
    return None


def _bearing_on(
    network: Network, some: Sequence[Stated], statements: Sequence[Stated]
) -> list[Stated]:
    """The statements about the variables that `some` name, and about their causes."""
    named = variables_in(stated.probability for stated in some)
    upstream = network.ancestors(network.index[name] for name in named)
    return [s for s in statements if network.index[s.probability.events[0].variable] in upstream]


def _candidate_moves(
    network: Network,
    statements: Sequence[Stated],
    movable: Sequence[Stated],
    allowance: Allowance | None,
) -> Iterator[list[Move]]:
    """Makes each movable number an unknown within its rounding, and looks for points that fit."""
    if len(movable) > _MAX_MOVABLE or not any(stated.number.slack for stated in movable):
        return
    moving = set(map(id, movable))
    tables = Tables(network, [stated for stated in statements if id(stated) not in moving])
    unknowns = Unknowns(tables)
    system = System(unknowns, allowance)
    numbers: dict[int, Stated] = {}
    for stated in (*movable, *tables.others):
        value: Polynomial | float = stated.number.value
        if stated.number.slack and id(stated) in moving:
            numbers[-1 - len(numbers)] = stated
            value = Polynomial.unknown(-len(numbers))
        if not system.add(stated, value):
            return
    written = {key: stated.number.value for key, stated in numbers.items()}
    box = {key: _rounding_of(stated.number) for key, stated in numbers.items()}
    bare = replace(system.program(), box=box)
    cliques, _ = unknowns.cliques(u for u in bare.unknowns if u >= 0)
    # The cells are most of a program and seldom the trouble, so the first try leaves them out.
    for included in (set(), cliques):
        program = bare.also(inequalities=unknowns.cells(included)).simplified()
        start = unknowns.neutral((u for u in program.unknowns if u >= 0), {})
        if (point := witness(program, start | written, _BUDGET)) is None:
            return
        point = {**program.fixed, **_with_fewest_moves(program, point, written)}
        yield [(s, point[k]) for k, s in numbers.items() if abs(point[k] - written[k]) > 1e-12]


def _rounding_of(number: Number) -> tuple[float, float]:
    return max(number.value - number.slack, 0.0), min(number.value + number.slack, 1.0)


def _with_fewest_moves(program: Program, point: Point, written: Point) -> Point:
    """Puts back the numbers that the search moved only in passing."""
    nearer, failed = find_point(program, point | written, shake=False)
    point = point if failed else nearer
    still = {
        key: (value, value)
        for key, value in written.items()
        if key in point and abs(point[key] - value) < 1e-3 * (program.box[key][1] - value)
    }
    nearer, failed = find_point(replace(program, box={**program.box, **still}), point, shake=False)
    return point if failed else nearer


def _minimal_clash(network: Network, statements: Sequence[Stated]) -> Clash:
    """A clash from which nothing can be dropped, unless there are too many trials to show that."""
    left = _CLASH_STEPS

    def clashes(network: Network, statements: Sequence[Stated]) -> bool:
        nonlocal left
        if left <= 0:
            return False
        allowance = Allowance(_TRIAL_STEPS)
        outcome = reconcile(network, statements, allowance)
        left -= _TRIAL_STEPS - allowance.steps + _STEPS_PER_TRIAL + len(statements)
        return outcome is None

    suspects = _bearing_on(network, Tables(network, statements).others, statements)
    needed = _shrink(suspects, lambda some: clashes(network, some))
    model = network.model
    upstream = model.graph.ancestors(*variables_in(stated.probability for stated in needed))

    def clashes_with(mechanisms: Sequence[str]) -> bool:
        unexplained = upstream.difference(mechanisms)
        return clashes(Network(model, unexplained=unexplained), needed)

    mechanisms = _shrink([name for name in model.mechanisms if name in upstream], clashes_with)
    return Clash((*(Mechanism(name, model.mechanisms[name]) for name in mechanisms), *needed))


def _shrink(items: Sequence[Item], clashes: Callable[[Sequence[Item]], bool]) -> list[Item]:
    """Drops ever shorter runs of items for as long as the rest still clash."""
    kept, run = list(items), max(len(items) // 2, 1)
    while run:
        start = 0
        while start < len(kept):
            rest = kept[:start] + kept[start + run :]
            if clashes(rest):
                kept = rest
            else:
                start += run
        run //= 2
    return kept
