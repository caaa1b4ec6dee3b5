"""Solves a generated item from its notation by listing every unit. It shares only the parser.

A unit is a value for each variable's own noise. Missing rows are tried at their corners, and a
confounded pair is a linear program over all its response functions. How a table behaves across
worlds is not stated, so two opposite couplings are tried, and both count towards the range.
"""

import math
from collections import defaultdict
from itertools import pairwise, product
from statistics import NormalDist

import numpy as np

from butfor.model import expressions as ex
from butfor.model.events import Natural
from butfor.model.notation import parse_model, parse_query
from butfor.model.query import Comparison, Expectation

NEARLY = 1e-9


class TooLarge(Exception):
    pass


def disagreement(item, tolerance=2e-6):
    """What is wrong with the item's gold, or None."""
    model, gold = parse_model(item.model), item.answer
    tables = read_tables(model)
    if tables is None or gold.status == "contradictory":
        return None if tables is None and gold.status == "contradictory" else "contradiction"
    query = parse_query(item.query, model)
    quantity = query.left if isinstance(query, Comparison) else query
    low, high = extremes(model, tables, [(1, quantity)])
    if max(abs(low - gold.low), abs(high - gold.high)) > tolerance * max(1, abs(high)):
        return f"range {low}, {high}"
    if (gold.status == "exact") != (high - low < tolerance * max(1, abs(high))):
        return "status"
    verdict = choice = None
    if isinstance(query, Comparison):
        holds = {(end > query.right) == (query.relation == ">") for end in (low, high)}
        verdict = None if len(holds) == 2 else "yes" if holds.pop() else "no"
    queries = [parse_query(each, model) for each in item.option_queries]
    for option, mine in zip(item.options, queries, strict=True):
        rivals = [each for each in queries if each is not mine]
        if all(extremes(model, tables, [(1, mine), (-1, each)])[0] > 0 for each in rivals):
            choice = option
    return None if (verdict, choice) == (gold.verdict, gold.choice) else f"{verdict}, {choice}"


def read_tables(model):
    """{variable: {conditions: {state: chance}}}, or None if an entry has two values."""
    tables = defaultdict(dict)
    for stated in model.stated:
        (event,) = stated.probability.events
        conditions = frozenset((each.variable, each.state) for each in stated.probability.given)
        row = tables[event.variable].setdefault(conditions, {})
        if row.setdefault(event.state, stated.number.value) != stated.number.value:
            return None
        if event.state is True:
            row[False] = 1 - row[True]
    return tables


def extremes(model, tables, terms):
    world = World(model, tables, terms)
    gaps = [
        (name, row)
        for name in world.tabled
        for row in world.rows(name)
        if row not in world.tables[name]
    ]
    ends = []
    for corner in product(*(model.states(name) for name, _ in gaps)):
        filled = {name: dict(world.tables[name]) for name in world.tabled}
        for (name, row), chosen in zip(gaps, corner, strict=True):
            states = model.states(name)
            rest = NEARLY / (len(states) - 1)
            filled[name][row] = {s: 1 - NEARLY if s == chosen else rest for s in states}
        for turned in (False, True) if world.imagines else (False,):
            ends += world.ends(filled, turned)
    return min(ends), max(ends)


class World:
    def __init__(self, model, tables, terms):
        self.model, self.terms, graph = model, terms, model.graph
        self.parents = {
            name: [each for each in graph.parents[name] if each not in model.latent]
            for name in graph.order
            if name not in model.latent
        }
        self.tables = defaultdict(dict, {name: dict(rows) for name, rows in tables.items()})
        self.undo_reversals()
        events = [e for _, q in terms for e in (*q.given, *getattr(q, "events", (q,)))]
        self.imagines = any(event.world for event in events)
        named = [event.variable for event in events]
        # A hidden cause with a child that nothing is said of is only its other child's noise.
        pairs = [
            sorted(graph.children[name], key=graph.order.index)
            for name in sorted(model.latent)
            if all(graph.parents[c] != (name,) or graph.children[c] or tables.get(c) or c in named
                   for c in graph.children[name])
        ]  # fmt: skip
        (self.pair,) = pairs or [[]]
        needed = graph.ancestors(*named)
        self.needed = [name for name in self.parents if name in needed]
        self.tabled = [n for n in self.needed if n not in model.mechanisms and n not in self.pair]

    def undo_reversals(self):
        """Where a cause's rows are given its effect, Bayes' rule gives both tables."""
        states = self.model.states
        for effect, causes in self.parents.items():
            if len(causes) != 1 or frozenset() not in self.tables[effect]:
                continue
            (cause,), prior = causes, self.tables[effect][frozenset()]
            joint = {
                (c, e): prior[e] * self.tables[cause][frozenset({(effect, e)})][c]
                for c in states(cause)
                for e in states(effect)
            }
            total = {c: sum(joint[c, e] for e in states(effect)) for c in states(cause)}
            self.tables[cause] = {frozenset(): total}
            self.tables[effect] = {
                frozenset({(cause, c)}): {e: joint[c, e] / total[c] for e in states(effect)}
                for c in states(cause)
            }

    def rows(self, name):
        parents = self.parents[name]
        combinations = product(*map(self.model.states, parents))
        return [frozenset(zip(parents, each, strict=True)) for each in combinations]

    def ends(self, tables, turned):
        """The least and greatest value, given these tables and this coupling."""
        noises = {name: self.table_noise(name, tables[name], turned) for name in self.tabled}
        noises |= {n: self.gaussian_noise(n) for n in self.needed if n in self.model.continuous}
        for name in self.pair:
            functions = np.array(list(product((0, 1), repeat=len(self.rows(name)))))
            noises[name] = np.ones(len(functions)), functions
        if math.prod(len(weights) for weights, _ in noises.values()) > 3_000_000:
            raise TooLarge
        # Each noise has an axis of its own, and broadcasting lists the units.
        axes = np.ix_(*(range(len(weights)) for weights, _ in noises.values()))
        self.units = {n: (axis, noises[n][1]) for n, axis in zip(noises, axes, strict=True)}
        weight = math.prod(noises[name][0][axis] for name, (axis, _) in self.units.items())
        others = tuple(range(len(noises) - len(self.pair)))
        ratios = []
        for sign, quantity in self.terms:
            given = weight * self.holds(quantity.given, quantity.do)
            if isinstance(quantity, Expectation):
                asked = self.run((*quantity.do, *quantity.world))[quantity.variable]
            else:
                asked = self.holds(quantity.events, quantity.do)
            ratios.append((sign * (given * asked).sum(others).ravel(), given.sum(others).ravel()))
        if not self.pair:
            return [sum(top[0] / bottom[0] for top, bottom in ratios)]
        if any(not np.allclose(bottom, ratios[0][1]) for _, bottom in ratios):
            raise TooLarge  # A difference of ratios is no linear program.
        return self.program(sum(top for top, _ in ratios), ratios[0][1], noises)

    def table_noise(self, name, table, turned):
        """Stretches of a uniform noise, and in each the state for every row."""
        states = self.model.states(name)
        orders = [
            list(range(len(states)))[:: -1 if turned and bin(i).count("1") % 2 else 1]
            for i in range(len(table))
        ]
        tops = [
            np.cumsum([table[row][states[k]] for k in order])
            for row, order in zip(self.rows(name), orders, strict=True)
        ]
        cuts = np.unique(np.round([0, 1, *np.concatenate([top[:-1] for top in tops])], 14))
        responses = [
            [
                order[np.searchsorted(top[:-1], middle)]
                for top, order in zip(tops, orders, strict=True)
            ]
            for middle in (cuts[1:] + cuts[:-1]) / 2
        ]
        return np.diff(cuts), np.array(responses)

    def gaussian_noise(self, name):
        """Stretches within which the threshold falls one way, and the noise's mean in each."""
        (flag,) = self.model.graph.children[name]
        (_, base), *shifts, (_, noise) = self.model.mechanisms[name].terms
        threshold = self.model.mechanisms[flag].right.value
        means = {base.value + sum(p) for p in product(*((0, shift) for shift, _ in shifts))}
        cuts = [-50, *sorted((threshold - mean) / noise.deviation for mean in means), 50]
        normal = NormalDist()
        stretches = [
            (weight, noise.deviation * (normal.pdf(a) - normal.pdf(b)) / weight)
            for a, b in pairwise(cuts)
            if (weight := normal.cdf(b) - normal.cdf(a)) > 1e-13
        ]
        return tuple(map(np.array, zip(*stretches, strict=True)))

    def run(self, settings):
        """Every variable in every unit, as an index of its states or as a number."""
        values = {}
        for setting in settings:
            name = setting.variable
            if isinstance(setting, Natural):
                values[name] = self.run(setting.world)[name]
            else:
                values[name] = self.model.states(name).index(setting.state)
        for name in self.needed:
            if name in values:
                continue
            if name in self.model.mechanisms:
                values[name] = 1 * self.evaluate(self.model.mechanisms[name], values, name)
                continue
            row = 0
            for parent in self.parents[name]:
                row = row * len(self.model.states(parent)) + values[parent]
            axis, responses = self.units[name]
            values[name] = responses[axis, row]
        return values

    def evaluate(self, expression, values, name):
        def of(part):
            return self.evaluate(part, values, name)

        match expression:
            case ex.Variable(variable):
                return values[variable]
            case ex.Is(variable, state):
                return values[variable] == self.model.states(variable).index(state)
            case ex.Constant(value):
                return value
            case ex.Not(part):
                return of(part) == 0
            case ex.And(parts):
                return sum(1 * of(part) for part in parts) == len(parts)
            case ex.Or(parts):
                return sum(1 * of(part) for part in parts) > 0
            case ex.Compare(left, ">", right):
                return of(left) > of(right)
            case ex.Sum(terms):
                return sum(weight * of(part) for weight, part in terms)
            case ex.Normal():
                axis, means = self.units[name]
                return means[axis]
        raise NotImplementedError(expression)

    def holds(self, events, do):
        result = 1
        for event in events:
            value = self.run((*do, *event.world))[event.variable]
            equal = value == self.model.states(event.variable).index(event.state)
            result = result * (equal if event.relation == "=" else np.logical_not(equal))
        return result

    def program(self, top, bottom, noises):
        """The extremes of top / bottom over the pair's response types, by Charnes and Cooper."""
        from scipy.optimize import linprog

        first = self.pair[0]
        functions = list(product(*(noises[name][1] for name in self.pair)))

        def responses(name, case):
            row = self.rows(name).index(frozenset((p, case[p]) for p in self.parents[name]))
            return np.array([each[self.pair.index(name)][row] for each in functions])

        top, bottom = top / bottom.max(), bottom / bottom.max()
        equations = [bottom]
        for name in self.pair:
            for conditions, chances in self.tables[name].items():
                case = dict(conditions)
                among = responses(first, case) == case[first] if first in case else 1
                equations.append(among * (responses(name, case) - chances[True]))
        totals = [1] + [0] * (len(equations) - 1)
        found = [linprog(sign * top, A_eq=equations, b_eq=totals) for sign in (1, -1)]
        return [found[0].fun, -found[1].fun]
