"""Whether a model's statements can all hold: as written, after undoing rounding, or not at all."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from butfor.engine.algebra.bounds import witness
from butfor.engine.algebra.points import find_point
from butfor.engine.algebra.polynomial import Point, Polynomial
from butfor.engine.algebra.program import Infeasible, Program
from butfor.engine.knowledge import Knowledge, System
from butfor.engine.network import Network
from butfor.engine.tables import Move, Tables
from butfor.engine.terms import variables_in
from butfor.engine.unknowns import Unknowns
from butfor.model.model import Model
from butfor.model.statements import Mechanism, Number, Stated, Statement

_MAX_MOVABLE = 400
_MAX_TRIALS = 300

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


def reconcile(network: Network, statements: Sequence[Stated]) -> Consistent | None:
    """The statements as written if they agree; else with numbers moved within their rounding."""
    try:
        as_written = Knowledge(network, statements)
    except Infeasible:
        return _after_rounding(network, statements)
    # With no point found and none ruled out, rounding may still be the reason.
    mended = _after_rounding(network, statements) if as_written.point is None else None
    return mended or Consistent(as_written, as_written.tables.moves)


def _after_rounding(network: Network, statements: Sequence[Stated]) -> Consistent | None:
    # Rows of tables are the last to move: a rounded total should give way to its parts.
    others = Tables(network, statements).others
    for movable in (others, _bearing_on(network, others, statements)):
        moves = _find_moves(network, statements, movable) if len(movable) <= _MAX_MOVABLE else None
        if moves is None:
            continue
        values = {id(stated): value for stated, value in moves}
        moved = [
            replace(s, number=Number(values[id(s)])) if id(s) in values else s for s in statements
        ]
        try:
            knowledge = Knowledge(network, moved)
        except Infeasible:
            continue
        return Consistent(knowledge, [*knowledge.tables.moves, *moves])
    return None


def _bearing_on(
    network: Network, some: Sequence[Stated], statements: Sequence[Stated]
) -> list[Stated]:
    """The statements about the variables that `some` name, and about their causes."""
    named = variables_in(stated.probability for stated in some)
    upstream = network.ancestors(network.index[name] for name in named)
    return [s for s in statements if network.index[s.probability.events[0].variable] in upstream]


def _find_moves(
    network: Network, statements: Sequence[Stated], movable: Sequence[Stated]
) -> list[Move] | None:
    """Makes each movable number an unknown within its rounding, and looks for a point that fits."""
    if not any(stated.number.slack for stated in movable):
        return None
    moving = set(map(id, movable))
    tables = Tables(network, [stated for stated in statements if id(stated) not in moving])
    unknowns = Unknowns(tables)
    system = System(unknowns)
    numbers: dict[int, Stated] = {}
    try:
        for stated in (*movable, *tables.others):
            value: Polynomial | float = stated.number.value
            if stated.number.slack and id(stated) in moving:
                numbers[-1 - len(numbers)] = stated
                value = Polynomial.unknown(-len(numbers))
            if not system.add(stated, value):
                return None
        program = system.program()
        cells = unknowns.cells(unknowns.cliques(u for u in program.unknowns if u >= 0)[0])
        box = {key: _rounding_of(stated.number) for key, stated in numbers.items()}
        program = replace(program.also(inequalities=cells), box=box).simplified()
        written = {key: stated.number.value for key, stated in numbers.items()}
        start = unknowns.neutral((u for u in program.unknowns if u >= 0), {})
        point = witness(program, start | written)
    except Infeasible:
        return None
    if point is None:
        return None
    point = {**program.fixed, **_with_fewest_moves(program, point, written)}
    return [(s, point[key]) for key, s in numbers.items() if abs(point[key] - written[key]) > 1e-12]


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
    suspects = _bearing_on(network, Tables(network, statements).others, statements)
    needed = _shrink(suspects, lambda some: reconcile(network, some) is None)
    model = network.model
    upstream = model.graph.ancestors(*variables_in(stated.probability for stated in needed))

    def clashes_with(mechanisms: Sequence[str]) -> bool:
        unexplained = upstream.difference(mechanisms)
        return reconcile(Network(model, unexplained=unexplained), needed) is None

    mechanisms = _shrink([name for name in model.mechanisms if name in upstream], clashes_with)
    return Clash((*(Mechanism(name, model.mechanisms[name]) for name in mechanisms), *needed))


def _shrink(items: Sequence[Item], clashes: Callable[[Sequence[Item]], bool]) -> list[Item]:
    """Drops ever shorter runs of items for as long as the rest still clash."""
    kept, run, trials = list(items), len(items), 0
    while run:
        run = run // 2 if run > 1 or trials else 1
        start = 0
        while run and start < len(kept) and trials < _MAX_TRIALS:
            trials += 1
            rest = kept[:start] + kept[start + run :]
            if clashes(rest):
                kept = rest
            else:
                start += run
    return kept
