"""A probability written out as a sum over the ways that it can happen, for a reader to check."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import prod

from butfor.engine.algebra.polynomial import Polynomial
from butfor.engine.elimination import plan
from butfor.engine.expansion import Expander
from butfor.engine.unknowns import Unknowns
from butfor.engine.wording import names, number
from butfor.engine.worlds import Demands, Held
from butfor.model.notation import write_event, write_query, write_statement
from butfor.model.query import Probability
from butfor.model.statements import Mechanism

_MAX_OUTCOMES = 256
_MAX_FACTORS = 48
_MAX_TERMS = 24


class Letters:
    """Short names for unknowns, each introduced before it is first used."""

    def __init__(self, unknowns: Unknowns, letter: str = "p") -> None:
        self.letter = letter
        self.unknowns = unknowns
        self.given: dict[int, str] = {}
        self._introduced = 0

    def of(self, unknown: int) -> str:
        return self.given.setdefault(unknown, f"{self.letter}{len(self.given) + 1}")

    def write(self, value: Polynomial | float, enclose: bool = False) -> str:
        terms = Polynomial.of(value).terms
        if len(terms) > _MAX_TERMS:
            return f"(a polynomial of {len(terms)} terms)"
        text = ""
        for monomial in sorted(terms, key=lambda monomial: (len(monomial), monomial)):
            size = number(abs(terms[monomial]))
            factors = [size] if size != "1" or not monomial else []
            sign = (" - " if text else "-") if terms[monomial] < 0 else (" + " if text else "")
            text += sign + " * ".join([*factors, *map(self.of, monomial)])
        return f"({text})" if enclose and len(terms) > 1 else text or "0"

    def introduce(self, *steps: str) -> Iterator[str]:
        """The steps, after a line on any letters that are new in them."""
        new = list(self.given.items())[self._introduced :]
        self._introduced = len(self.given)
        if new:
            meanings = (self.unknowns.as_probability(self.unknowns.meanings[u]) for u, _ in new)
            pairs = (
                f"{name} = {write_query(m)}" for (_, name), m in zip(new, meanings, strict=True)
            )
            yield f"Let {'; '.join(pairs)}."
        yield from steps


def by_cases(letters: Letters, probability: Probability) -> Iterator[str]:
    expander = Expander(letters.unknowns)
    worlds, do, title = expander.worlds, probability.do, write_query(probability)
    below = worlds.lay_out(probability.given, do) or {}
    worlds.settled.clear()
    above = worlds.lay_out(probability.events + probability.given, do)
    yield from _settled(expander)
    if above is None:
        yield f"{title} = 0, as these events exclude each other."
        return
    tops, bottoms = worlds.independent_parts(above), worlds.independent_parts(below)
    top = {node: states for part in tops if part not in bottoms for node, states in part.items()}
    bottom = {node: states for part in bottoms if part not in tops for node, states in part.items()}
    if not top and not bottom:
        yield f"{title} = 1, as nothing is left to chance."
        return
    model = worlds.network.model
    involved = dict.fromkeys(
        worlds.network.names[worlds.nodes[n].variable] for n in sorted(top | bottom)
    )
    if rules := [Mechanism(v, model.mechanisms[v]) for v in involved if v in model.mechanisms]:
        yield f"The cases must satisfy {names([f'`{write_statement(rule)}`' for rule in rules])}."
    if not bottom:
        yield from _sum(letters, expander, title, top)
        return
    both = write_query(Probability(probability.events + probability.given, do=do))
    condition = write_query(Probability(probability.given, do=do))
    if len(bottom) == len(below):
        yield f"{title} = {both} / {condition}"
    else:
        yield f"{title} = A / B, where A is {both} and B is {condition}, less their common factors."
        both, condition = "A", "B"
    yield from _sum(letters, expander, both, top)
    yield from _sum(letters, expander, condition, bottom)


def _settled(expander: Expander) -> Iterator[str]:
    network = expander.worlds.network
    steps = []
    for (variable, world), state in expander.worlds.settled.items():
        if (name := network.names[variable]) in network.model.mechanisms:
            rule = write_statement(Mechanism(name, network.model.mechanisms[name]))
            event = network.event(variable, state, expander.worlds.described(world))
            steps.append(f"By `{rule}`: {write_event(event)}.")
    if len(steps) > _MAX_TERMS:
        steps[_MAX_TERMS // 2 : -_MAX_TERMS // 2] = ["And so on, down the graph."]
    yield from steps


def _sum(letters: Letters, expander: Expander, title: str, demands: Demands) -> Iterator[str]:
    total = letters.write(expander.total(demands))
    cases = _cases(expander, demands)
    if cases is None or sum(map(len, cases)) > _MAX_FACTORS:
        yield from letters.introduce(f"{title} = {total}, {_elimination(expander, demands)}.")
        return
    in_words = " + ".join(" * ".join(name for name, _ in case) or "1" for case in cases)
    in_numbers = " + ".join(
        " * ".join(letters.write(value, enclose=len(case) > 1) for _, value in case) or "1"
        for case in cases
    )
    sides = dict.fromkeys([title, in_words or "0", in_numbers or "0", total])
    yield from letters.introduce(" = ".join(sides))


def _cases(
    expander: Expander, demands: Demands
) -> list[list[tuple[str, Polynomial | float]]] | None:
    """For each outcome of the random nodes that meets the demands: its factors, named."""
    nodes, unknowns, functions = (
        expander.worlds.nodes,
        expander.unknowns,
        expander.tables.network.functions,
    )
    order = sorted(demands, key=lambda node: nodes[node].variable)
    random = [node for node in order if nodes[node].variable not in functions]
    if prod(len(demands[node]) for node in random) > _MAX_OUTCOMES:
        return None
    blocks = expander.worlds.blocks({node: demands[node] for node in random})
    cases = []
    for outcome in product(*(reversed(demands[node]) for node in random)):
        states = dict(zip(random, outcome, strict=True))
        for node in order:
            if node not in states:
                causes = (
                    p.state if isinstance(p, Held) else states[p] for p in nodes[node].parents
                )
                states[node] = int(functions[nodes[node].variable][tuple(causes)])
        if any(states[node] not in demands[node] for node in order):
            continue
        needs = [sorted(set(expander.responses(block, states))) for block in blocks]
        if all(len(dict(need)) == len(need) for need in needs):
            cases.append(
                [
                    (write_query(unknowns.as_probability(need)), unknowns.probability(need))
                    for need in needs
                ]
            )
    return cases


def _elimination(expander: Expander, demands: Demands) -> str:
    worlds = expander.worlds
    factors = [expander.factor(block, demands) for block in worlds.blocks(demands)]
    steps, order = plan(tuple(s for s, _ in factors), tuple(t.shape for _, t in factors), ())
    if not order:
        return f"a product of {len(factors)} factors"
    summed = names([worlds.network.names[worlds.nodes[node].variable] for node in order])
    return (
        f"by multiplying {len(factors)} tables and summing out {summed}, in that order "
        f"(the largest step has {max(size for _, _, size in steps):,} entries)"
    )
