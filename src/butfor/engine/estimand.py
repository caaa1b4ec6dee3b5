"""A formula in observational probabilities: built, simplified, evaluated and written out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeAlias

from butfor.engine.network import Network
from butfor.engine.partition import linked_groups
from butfor.engine.wording import number
from butfor.engine.worlds import Held, Source
from butfor.model.notation import write_event, write_name
from butfor.model.query import Probability


@dataclass(frozen=True)
class Conditional:
    variable: int
    given: tuple[int, ...]


@dataclass(frozen=True)
class Marginal:
    """A product, summed over some variables. Inside it they hide any others of the same name."""

    over: tuple[int, ...]
    factors: Product


@dataclass(frozen=True)
class Quotient:
    top: Product
    bottom: Product


Factor: TypeAlias = Conditional | Marginal | Quotient
Product: TypeAlias = tuple[Factor, ...]


def free_variables(factors: Iterable[Factor]) -> set[int]:
    free: set[int] = set()
    for factor in factors:
        match factor:
            case Conditional(variable, given):
                free.update((variable, *given))
            case Marginal(over, inner):
                free |= free_variables(inner).difference(over)
            case Quotient(top, bottom):
                free |= free_variables(top + bottom)
    return free


def summed(factors: Product, over: Iterable[int]) -> Product:
    """The sum of a product, less the factors that add up to 1, and with the rest moved outside."""
    kept, remaining = list(factors), set(over)
    for variable in sorted(remaining, reverse=True):
        users = [factor for factor in kept if variable in free_variables([factor])]
        match users:
            case [Conditional(target)] if target == variable:
                kept.remove(users[0])
            case [Marginal(inside, inner)]:
                kept.remove(users[0])
                kept += summed(inner, (*inside, variable))
            case _:
                continue
        remaining.remove(variable)
    result: list[Factor] = []
    for group in linked_groups(kept, lambda factor: free_variables([factor]) & remaining):
        own = sorted(free_variables(group) & remaining)
        result += [Marginal(tuple(own), tuple(group))] if own else group
    return tuple(result)


def divided(top: Product, bottom: Product) -> Product:
    above, below = list(top), []
    for factor in bottom:
        if factor in above:
            above.remove(factor)
        else:
            below.append(factor)
    return (Quotient(tuple(above), tuple(below)),) if below else tuple(above)


@dataclass(frozen=True)
class Piece:
    """The factor of one block of nodes, and where each of its variables takes its value from."""

    factors: Product
    sources: Mapping[int, Source]


@dataclass(frozen=True)
class Joint:
    """A product of pieces, summed over nodes. Each node has its variable and its states."""

    pieces: tuple[Piece, ...]
    nodes: Mapping[int, tuple[int, tuple[int, ...]]]


@dataclass(frozen=True)
class Worked:
    """A value, and the arithmetic that gives it."""

    value: float
    text: str
    is_sum: bool = False

    @property
    def enclosed(self) -> str:
        return f"({self.text})" if self.is_sum else self.text


class Unworkable(Exception):
    """A term has no value, or there are too many terms."""


Lookup: TypeAlias = Callable[[Probability], float | None]

_MAX_TERMS = 5_000


@dataclass(frozen=True)
class Estimand:
    """`top / bottom`. A `top` of None stands for events that exclude each other."""

    network: Network
    top: Joint | None
    bottom: Joint

    def __str__(self) -> str:
        """A primed name is a variable that is summed over."""
        if self.top is None:
            return "0"
        top = _Writer(self.network).joint(self.top)
        if not self.bottom.pieces:
            return top
        return f"[{top}] / [{_Writer(self.network).joint(self.bottom)}]"

    def work_out(self, lookup: Lookup) -> Worked:
        if self.top is None:
            return Worked(0.0, "0")
        calculator = _Calculator(self.network, lookup)
        top = calculator.joint(self.top)
        return _over(top, calculator.joint(self.bottom)) if self.bottom.pieces else top


class _Calculator:
    def __init__(self, network: Network, lookup: Lookup) -> None:
        self.network = network
        self.lookup = lookup
        self.terms = 0

    def joint(self, joint: Joint) -> Worked:
        return _plus(
            _times(self._pieces(joint, dict(zip(joint.nodes, states, strict=True))))
            for states in product(*(reversed(allowed) for _, allowed in joint.nodes.values()))
        )

    def _pieces(self, joint: Joint, nodes: dict[int, int]) -> Iterator[Worked]:
        for piece in joint.pieces:
            states = {
                variable: source.state if isinstance(source, Held) else nodes[source]
                for variable, source in piece.sources.items()
            }
            yield from (self._factor(factor, states) for factor in piece.factors)

    def _product(self, factors: Product, states: dict[int, int]) -> Worked:
        return _times(self._factor(factor, states) for factor in factors)

    def _factor(self, factor: Factor, states: dict[int, int]) -> Worked:
        match factor:
            case Conditional(variable, given):
                target, *conditions = (self.network.event(v, states[v]) for v in (variable, *given))
                self.terms += 1
                value = self.lookup(Probability((target,), tuple(conditions)))
                if value is None or self.terms > _MAX_TERMS:
                    raise Unworkable
                return Worked(value, number(value))
            case Marginal(over, inner):
                return _plus(
                    self._product(inner, states | dict(zip(over, chosen, strict=True)))
                    for chosen in product(*(reversed(range(self.network.sizes[v])) for v in over))
                )
            case Quotient(top, bottom):
                return _over(self._product(top, states), self._product(bottom, states))


def _plus(summands: Iterable[Worked]) -> Worked:
    parts = list(summands)
    if len(parts) == 1:
        return parts[0]
    return Worked(sum(part.value for part in parts), " + ".join(p.text for p in parts), True)


def _times(factors: Iterable[Worked]) -> Worked:
    parts = list(factors)
    if len(parts) == 1:
        return parts[0]
    return Worked(prod(p.value for p in parts), " * ".join(p.enclosed for p in parts) or "1")


def _over(top: Worked, bottom: Worked) -> Worked:
    if bottom.value <= 0:
        raise Unworkable
    below = f"({bottom.text})" if " " in bottom.text else bottom.text
    return Worked(top.value / bottom.value, f"{top.enclosed} / {below}")


class _Writer:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.primes: dict[int, int] = {}

    def joint(self, joint: Joint) -> str:
        labels = {node: self._fresh(variable) for node, (variable, _) in joint.nodes.items()}
        ranges = []
        for node, (variable, allowed) in joint.nodes.items():
            states = self.network.states[variable]
            within = f" in {{{', '.join(str(states[state]) for state in allowed)}}}"
            ranges.append(labels[node] + (within if len(allowed) < len(states) else ""))
        parts = []
        for piece in joint.pieces:
            names = {
                variable: write_event(self.network.event(variable, source.state))
                if isinstance(source, Held)
                else labels[source]
                for variable, source in piece.sources.items()
            }
            parts += [self._factor(factor, names) for factor in piece.factors]
        body = " * ".join(parts) or "1"
        return f"Σ({', '.join(ranges)}) {body}" if ranges else body

    def _fresh(self, variable: int) -> str:
        self.primes[variable] = self.primes.get(variable, 0) + 1
        return write_name(self.network.names[variable]) + "'" * self.primes[variable]

    def _product(self, factors: Product, names: dict[int, str]) -> str:
        return " * ".join(self._factor(factor, names) for factor in factors) or "1"

    def _factor(self, factor: Factor, names: dict[int, str]) -> str:
        match factor:
            case Conditional(variable, given):
                conditions = f" | {', '.join(names[v] for v in given)}" if given else ""
                return f"P({names[variable]}{conditions})"
            case Marginal(over, inner):
                before = self.primes.copy()
                own = {variable: self._fresh(variable) for variable in over}
                text = f"[Σ({', '.join(own.values())}) {self._product(inner, names | own)}]"
                self.primes = before
                return text
            case Quotient(top, bottom):
                return f"{self._product(top, names)} / {self._divisor(bottom, names)}"

    def _divisor(self, factors: Product, names: dict[int, str]) -> str:
        text = self._product(factors, names)
        return text if len(factors) == 1 and not isinstance(factors[0], Quotient) else f"[{text}]"
