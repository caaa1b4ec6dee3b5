"""Random structural models, solved by listing every unit. Shares no code with the engine."""

import itertools
import random
from dataclasses import dataclass

import numpy as np


@dataclass
class Case:
    model: str
    query: str
    truth: float


class HiddenWorld:
    """Each variable is a lookup table of its parents and noise. A unit is a value for all noise."""

    def __init__(self, rng, size=None, confounded=None):
        self.rng = rng
        self.names = list("abcdef"[: size or rng.randint(2, 5)])
        self.sizes = {name: 3 if rng.random() < 0.1 else 2 for name in self.names}
        self.parents = {
            name: rng.sample(self.names[:i], min(i, rng.choice([0, 1, 1, 1, 2, 2, 2, 3])))
            for i, name in enumerate(self.names)
        }
        self.lines, self.rules, self.hidden, self.confounded = [], {}, set(), set()
        noises = {name: [name] for name in self.names}
        if confounded is None:
            confounded = rng.choice([0, 0, 0, 1, 1, 2])
        for link in range(confounded):
            group = rng.sample(self.names, min(len(self.names), rng.choice([2, 2, 2, 3])))
            if len(group) == 2 and rng.random() < 0.7:
                self.lines.append(" <-> ".join(group))
            else:
                self.lines += [f"latent u{link}", *(f"u{link} -> {name}" for name in group)]
            self.confounded.update(group)
            for name in group:
                noises[name].append(link)
        if len(self.names) > 3 and rng.random() < 0.15:
            self.hidden.add(rng.choice(self.names[:-1]))
        self.visible = [name for name in self.names if name not in self.hidden]
        for name in self.names:
            self._declare(name)

        sources = [*(name for name in self.names if name not in self.rules), *range(confounded)]
        counts = [rng.choice([2, 3, 4, 5, 6]) if s in self.sizes else 3 for s in sources]
        grid = np.indices(counts).reshape(len(counts), -1)
        self.weight = np.ones(grid.shape[1])
        for count, values in zip(counts, grid, strict=True):
            shares = np.array([rng.uniform(0.1, 1) for _ in range(count)])
            self.weight *= (shares / shares.sum())[values]
        self.noise, self.tables = {}, {}
        for name in self.names:
            if name not in self.rules:
                own = [sources.index(source) for source in noises[name]]
                self.noise[name] = [grid[source] for source in own]
                shape = [self.sizes[p] for p in self.parents[name]] + [counts[s] for s in own]
                draws = [rng.randrange(self.sizes[name]) for _ in range(np.prod(shape))]
                self.tables[name] = np.reshape(draws, shape)
        self.actual = self.run()

    def _declare(self, name):
        rng, parents = self.rng, self.parents[name]
        self.lines += [f"{parent} -> {name}" for parent in parents]
        if name in self.hidden:
            self.lines.append(f"latent {name}")
            return
        if self.sizes[name] == 3:
            self.lines.append(f"{name} in {{s0, s1, s2}}")
            return
        self.lines.append(f"binary {name}")
        if parents and self.hidden.isdisjoint(parents) and rng.random() < 0.15:
            literals = [(parent, rng.randrange(self.sizes[parent])) for parent in parents]
            word = rng.choice(["and", "or"])
            self.rules[name] = (np.all if word == "and" else np.any), literals
            self.lines.append(f"{name} = " + f" {word} ".join(self.write(*at) for at in literals))

    def run(self, settings=()):
        """Every variable's value in every unit. A setting is a state, or an array of them."""
        values, settings = {}, dict(settings)
        for name in self.names:
            if name in settings:
                values[name] = np.broadcast_to(settings[name], self.weight.shape)
            elif name in self.rules:
                combine, literals = self.rules[name]
                values[name] = combine([values[p] == s for p, s in literals], axis=0).astype(int)
            else:
                index = (*(values[parent] for parent in self.parents[name]), *self.noise[name])
                values[name] = self.tables[name][index]
        return values

    def chance(self, event, given=True):
        total = (self.weight * given).sum()
        return min(float((self.weight * (event & given)).sum() / total), 1.0) if total else None

    def write(self, name, state, world=""):
        if self.sizes[name] == 3:
            return f"{name}{world}=s{state}"
        return f"{name}{world}" if state else f"not {name}{world}"

    def probability(self, events, given=(), do=()):
        """The text and the value of a probability in one world."""
        values = self.run(do) if do else self.actual

        def holds(pairs):
            return np.all([self.weight > 0, *(values[n] == s for n, s in pairs)], axis=0)

        parts = [f"do({self._list(do)})"] if do else []
        parts += [self._list(given)] if given else []
        text = f"P({self._list(events)}{' | ' if parts else ''}{', '.join(parts)})"
        return text, self.chance(holds(events), holds(given))

    def _list(self, pairs):
        return ", ".join(self.write(*pair) for pair in pairs)

    def _pick(self, count):
        names = self.rng.sample(self.visible, min(count, len(self.visible)))
        return [(name, self.rng.randrange(self.sizes[name])) for name in names]

    def rows(self):
        """Probabilities that together give the whole observed distribution."""
        for place, name in enumerate(self.visible):
            if name in self.rules:
                continue
            plain = name not in self.confounded and self.hidden.isdisjoint(self.parents[name])
            causes = self.parents[name] if plain else self.visible[:place]
            for states in itertools.product(*(range(self.sizes[cause]) for cause in causes)):
                for state in range(1, self.sizes[name]):
                    yield self.probability([(name, state)], list(zip(causes, states, strict=True)))

    def any_probability(self):
        rng, picks = self.rng, self._pick(self.rng.randint(1, 3))
        roles = [[picks[0]], [], []]
        for pick in picks[1:]:
            rng.choice([roles[0], roles[1], roles[1], roles[2], roles[2]]).append(pick)
        return self.probability(*roles)

    def _imagined(self):
        (name, state), *settings = self._pick(self.rng.choice([2, 2, 3]))
        text = self.write(name, state, f"[{self._list(settings)}]")
        holds = self.run(settings)[name] == state
        is_negated = self.sizes[name] == 3 and self.rng.random() < 0.5
        return (f"not {text}", ~holds) if is_negated else (text, holds)

    def counterfactual(self):
        rng, actual = self.rng, self.actual
        texts, event = [], True
        for _ in range(rng.choice([1, 1, 2])):
            text, holds = self._imagined()
            texts.append(text)
            event = event & holds
        given = self._pick(rng.randint(0, 2))
        seen = np.all([self.weight > 0, *(actual[n] == s for n, s in given)], axis=0)
        conditions = [self.write(*pair) for pair in given]
        if rng.random() < 0.15:
            text, holds = self._imagined()
            conditions.append(text)
            seen = seen & holds
        condition = f" | {', '.join(conditions)}" if conditions else ""
        return f"P({', '.join(texts)}{condition})", self.chance(event, seen)

    def effect(self):
        rng, picks = self.rng, self._pick(3)
        if rng.random() < 0.85:
            picks.sort()
            picks[1:] = reversed(picks[1:])
        (x, on), (y, good), *third = picks
        off = (on + 1) % self.sizes[x]
        kinds = ["ate", "ate", "att", "pn", "ps", "pns"] + ["nde", "nie", "cde"] * len(third)
        kind = rng.choice(kinds)
        actual, treated, untreated = self.actual, self.run({x: on}), self.run({x: off})
        first, second, given, extra = treated[y] == good, untreated[y] == good, True, ""
        if kind in ("nde", "nie"):
            others = [name for name in self.names if name not in (x, y)]
            mediators = sorted({third[0][0], rng.choice(others)})
            acting, passing = (on, untreated) if kind == "nde" else (off, treated)
            world = {x: acting, **{mediator: passing[mediator] for mediator in mediators}}
            first, extra = self.run(world)[y] == good, f", {{{', '.join(mediators)}}}"
        elif kind == "cde":
            first, second = (self.run([(x, s), *third])[y] == good for s in (on, off))
            extra = f", {self._list(third)}"
        elif kind == "att":
            given = actual[x] == on
        elif kind != "ate":
            first, second = first & ~second, False
            if kind == "pn":
                given = (actual[x] == on) & (actual[y] == good)
            elif kind == "ps":
                given = (actual[x] == off) & (actual[y] != good)
        baseline = f" vs s{off}" if self.sizes[x] == 3 else ""
        text = f"{kind}({self.write(x, on)}{baseline}, {self.write(y, good)}{extra})"
        value = self.chance(first, given)
        return text, None if value is None else value - self.chance(second, given)

    def difference(self):
        (left, first), (right, second) = self.any_probability(), self.any_probability()
        return f"{left} - {right}", None if None in (first, second) else first - second

    def statements(self, share, extras, digits=12):
        rng = self.rng
        stated = [(*row, "=") for row in self.rows() if rng.random() < share]
        for _ in range(extras):
            text, value = self.counterfactual() if rng.random() < 0.1 else self.any_probability()
            relation = rng.choice(["=", "=", "=", "=", "<=", ">="])
            if value is not None and relation != "=":
                value += rng.uniform(0, 0.2) * ((1 - value) if relation == "<=" else -value)
            stated.append((text, value, relation))
        return [f"{t} {r} {rounded(value, digits)}" for t, value, r in stated if value is not None]

    def question(self):
        kinds = [self.any_probability] * 3 + [self.effect] * 4 + [self.counterfactual] * 2
        while True:
            text, truth = self.rng.choice([*kinds, self.difference])()
            if truth is not None:
                return text, truth


def rounded(value, digits):
    """A printed 0 or 1 is exact, so a number that would only round to one keeps more digits."""
    return f"{value:.{12 if round(value, digits) in (0, 1) else digits}f}"


def draw_case(seed, digits=12):
    """A hidden world, some of its probabilities, and a query with its true value."""
    rng = random.Random(f"hidden world {seed}")
    world = HiddenWorld(rng)
    stated = world.statements(
        rng.choice([1, 1, 0.9, 0.7, 0.4]), rng.choice([0, 0, 1, 2, 3]), digits
    )
    return Case("\n".join(world.lines + stated), *world.question())
