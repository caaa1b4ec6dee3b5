"""Actual causes, against published cases and the definition applied by brute force."""

import json
import random
from itertools import combinations, product
from pathlib import Path

import pytest

import butfor
from butfor.engine.actual import circuit, solving
from butfor.engine.actual.sat import Budget
from butfor.errors import LimitError, ModelError
from butfor.model.notation import parse_model, parse_query, write_query, write_statement

CASES = Path(__file__).parent.parent / "cases" / "actual.jsonl"
ROCKS = """
suzy_hits = suzy
billy_hits = billy and not suzy_hits
shatters = suzy_hits or billy_hits
actual suzy, billy
"""


@pytest.mark.parametrize(
    "case", [*map(json.loads, CASES.read_text().splitlines())], ids=lambda case: case["id"]
)
def test_the_cases(case):
    def ask(kind):
        answer = butfor.solve(case["model"], case["query"].replace("cause", kind, 1))
        assert answer.status == "exact"
        assert answer.steps
        return answer

    assert (ask("cause").verdict == "yes") == case["is_cause"]
    assert (ask("but_for").verdict == "yes") == case["but_for"]
    assert ask("responsibility").value == pytest.approx(case["responsibility"])


class RandomModel:
    """Mechanisms as notation for the engine, and as Python functions for the brute force."""

    def __init__(self, rng):
        self.rng, self.states, self.rules, self.lines = rng, {}, {}, []
        roots = rng.randint(2, 4)
        for number in range(roots + rng.randint(1, 3)):
            name = f"v{number}"
            states = ("a", "b", "c") if rng.random() < 0.2 else (False, True)
            if len(states) == 3:
                self.lines.append(f"{name} in {{a, b, c}}")
            if number >= roots:
                text, self.rules[name] = self.choice(2) if len(states) == 3 else self.truth(2)
                self.lines.append(f"{name} = {text}")
            elif len(states) == 2:
                self.lines.append(f"binary {name}")
            self.states[name] = states

    def choice(self, depth):
        state = self.rng.choice("abc")
        if not depth:
            return state, lambda w: state
        (test, holds), (rest, otherwise) = self.truth(1), self.choice(depth - 1)
        return f"{state} if {test} else ({rest})", lambda w: state if holds(w) else otherwise(w)

    def truth(self, depth):
        rng = self.rng
        if not depth:
            name = rng.choice(list(self.states))
            state = rng.choice(self.states[name])
            return f"({self.write(name, state)})", lambda w: w[name] == state
        kind = rng.choice(["and", "or", "or", "sum", "if"])
        texts, parts = zip(*(self.truth(rng.randrange(depth)) for _ in range(3)), strict=True)
        if kind == "if":
            return "({} if {} else {})".format(*texts), lambda w: parts[0 if parts[1](w) else 2](w)
        if kind == "sum":
            weights, limit = rng.choices([1, 1, 1, 2, -1, 0.5], k=3), rng.randint(0, 2)
            relation = rng.choice([">=", ">", "<", "<=", "==", "!="])
            signs = {">=": (0, 1), ">": (1,), "<": (-1,), "<=": (-1, 0), "==": (0,), "!=": (-1, 1)}

            def compare(w):
                gap = sum(c * part(w) for c, part in zip(weights, parts, strict=True)) - limit
                return (gap > 0) - (gap < 0) in signs[relation]

            total = " + ".join(f"{c}*{text}" for c, text in zip(weights, texts, strict=True))
            return f"({total} {relation} {limit})", compare
        join = all if kind == "and" else any
        return f"({f' {kind} '.join(texts)})", lambda w: join(part(w) for part in parts)

    @staticmethod
    def write(name, state):
        return f"{name}={state}" if isinstance(state, str) else "not " * (not state) + name

    def run(self, held):
        world = {}
        for name in self.states:
            world[name] = held[name] if name in held else self.rules[name](world)
        return world

    def causes(self, context, effect):
        """Every minimal set that meets AC2, straight from the definition."""
        actual, others = self.run(context), [name for name in self.states if name != effect]

        def suffices(names):
            rest = [name for name in others if name not in names and name in self.rules]
            return any(
                self.run(
                    context | {n: actual[n] for n in frozen} | dict(zip(names, new, strict=True))
                )[effect]
                != actual[effect]
                for new in product(*(self.states[name] for name in names))
                for frozen in subsets(rest)
            )

        found = []
        for names in subsets(others):
            if not any(cause <= set(names) for cause in found) and suffices(names):
                found.append(set(names))
        return found


def subsets(items):
    return (some for size in range(len(items) + 1) for some in combinations(items, size))


@pytest.mark.parametrize("largest_diagram", [20_000, 0], ids=["diagrams", "adders"])
def test_random_models_agree_with_the_definition(largest_diagram, monkeypatch):
    monkeypatch.setattr(circuit, "_LARGEST_DIAGRAM", largest_diagram)
    rng, seen = random.Random(largest_diagram), set()
    for _ in range(70):
        world = RandomModel(rng)
        context = {n: rng.choice(s) for n, s in world.states.items() if n not in world.rules}
        actual, effect = world.run(context), list(world.states)[-1]
        facts = ", ".join(world.write(*item) for item in context.items())
        model = parse_model("\n".join([*world.lines, f"actual {facts}"]))
        causes = world.causes(context, effect)
        for name in list(world.states)[:-1]:
            pair = f"({world.write(name, actual[name])}, {world.write(effect, actual[effect])})"
            degree = max((1 / len(cause) for cause in causes if name in cause), default=0)
            alone = any(
                world.run(context | {name: state})[effect] != actual[effect]
                for state in world.states[name]
            )
            answer = butfor.solve(model, f"responsibility{pair}")
            assert answer.value == pytest.approx(degree), (str(model), pair)
            assert answer.steps
            assert (butfor.solve(model, f"cause{pair}").verdict == "yes") == (degree > 0)
            assert (butfor.solve(model, f"but_for{pair}").verdict == "yes") == alone
            seen.add((degree, alone))
    assert seen >= {(0, False), (1, True), (1 / 2, False), (1 / 3, False)}


def test_partly_stated_cases_span_their_completions():
    rng, seen = random.Random(1), set()
    for _ in range(60):
        world = RandomModel(rng)
        roots, effect = [n for n in world.states if n not in world.rules], list(world.states)[-1]
        facts = {name: rng.choice(world.states[name]) for name in rng.sample(list(world.states), 3)}
        name, outcome = rng.choice(roots), facts.get(effect, world.states[effect][1])
        state = facts.get(name, world.states[name][1])
        degrees = []
        for values in product(*(world.states[root] for root in roots)):
            context = dict(zip(roots, values, strict=True))
            actual = world.run(context)
            if facts.items() <= actual.items():
                happened = (actual[name], actual[effect]) == (state, outcome)
                causes = world.causes(context, effect) if happened else []
                degrees.append(max((1 / len(c) for c in causes if name in c), default=0))
        lines = [*world.lines, "actual " + ", ".join(world.write(*fact) for fact in facts.items())]
        query = f"responsibility({world.write(name, state)}, {world.write(effect, outcome)})"
        answer = butfor.solve("\n".join(lines), query)
        seen.add(answer.status)
        if degrees:
            assert (answer.low, answer.high) == pytest.approx((min(degrees), max(degrees)))
        else:
            assert answer.status == "contradictory"
            assert answer.clash
    assert seen == {"exact", "bounded", "contradictory"}


def test_the_derivation_names_the_witness():
    steps = butfor.solve(ROCKS, "cause(suzy, shatters)").steps
    assert "Setting not suzy, with not billy_hits frozen, undoes shatters (AC2)." in steps


def test_a_clash_is_minimal():
    answer = butfor.solve(ROCKS + "noise = shatters\nactual billy_hits", "cause(suzy, noise)")
    assert list(map(write_statement, answer.clash)) == [
        "suzy_hits = suzy",
        "billy_hits = billy and not suzy_hits",
        "actual suzy, billy_hits",
    ]
    assert butfor.solve("y = x\nactual x, not x", "cause(x, y)").status == "contradictory"


def test_an_open_root_is_decided_only_where_its_values_agree():
    model = "fire = match or lightning\nactual match"
    assert butfor.solve(model, "cause(match, fire)").verdict == "yes"
    answer = butfor.solve(model, "but_for(match, fire)")
    assert (answer.status, answer.verdict) == ("bounded", None)
    assert "lightning" in answer.warnings[0]
    assert butfor.solve(model, "responsibility(match, fire) >= 0.5").verdict == "yes"
    both = "responsibility(match, fire) >= responsibility(lightning, fire)"
    assert butfor.solve(model, both).verdict == "yes"


def test_many_open_roots_that_are_alike():
    model = f"y = {' or '.join(f'x{i}' for i in range(25))}\nactual x0"
    answer = butfor.solve(model, "responsibility(x0, y)")
    assert (answer.low, answer.high, answer.sharp) == (1 / 25, 1, True)


def test_a_missing_mechanism_is_not_guessed():
    answer = butfor.solve("x -> m\ny = m or z\nactual x, m, z", "cause(x, y)")
    assert (answer.status, answer.verdict) == ("bounded", None)
    assert butfor.solve("x -> m\ny = m or z\nactual m, z", "responsibility(z, y)").value == 0.5
    shared = "x -> m\nx -> n\ny = m or n or z\nactual x, m, n, z"
    assert butfor.solve(shared, "responsibility(z, y)").status == "bounded"
    with pytest.raises(ModelError, match="threshold"):
        butfor.solve("p = x + normal(0, 1)\nactual x", "cause(x, p > 0)")


def test_sums_are_exact_and_may_be_variables():
    thirds = "y = (a + b + c) / 3 >= 1\nz = 0.1*a + 0.2*b <= 0.3\nactual a, b, c"
    assert butfor.solve(thirds + ", y, z", "but_for(a, y)").verdict == "yes"
    counted = "total = a + b + c\nwins = total >= 2\nactual a, b, c"
    assert butfor.solve(counted, "responsibility(a, wins)").value == 0.5
    assert butfor.solve(counted, "but_for(total=3, wins)").verdict == "yes"
    assert butfor.solve(counted, "responsibility(a, total > 0)").value == pytest.approx(1 / 3)


def vote(voters):
    names = [f"v{i}" for i in range(voters)]
    return f"wins = {' + '.join(names)} > {voters // 2}\nactual {', '.join(names)}"


def test_a_landslide():
    assert butfor.solve(vote(101), "responsibility(v7, wins)").value == pytest.approx(1 / 51)


def test_a_long_chain_of_backups():
    lines = ["done0 = tries0", "actual " + ", ".join(f"tries{i}" for i in range(350))]
    for i in range(1, 350):
        lines += [f"acts{i} = tries{i} and not done{i - 1}", f"done{i} = done{i - 1} or acts{i}"]
    model = parse_model("\n".join(lines))
    assert butfor.solve(model, "responsibility(tries0, done349)").value == 1
    assert butfor.solve(model, "cause(tries349, done349)").verdict == "no"


@pytest.mark.parametrize("propagations", [0, 5_000, 10_000, 20_000])
def test_a_spent_budget_only_widens(propagations, monkeypatch):
    monkeypatch.setattr(solving, "Budget", lambda: Budget(propagations=propagations))
    answer = butfor.solve(vote(11), "responsibility(v0, wins)")
    assert answer.low <= 1 / 6 + 1e-12 <= answer.high + 2e-12
    assert answer.status == "exact" or "limit" in answer.warnings[0]


def two_causes(operator, c, a):
    return f"e = c {operator} a\nP(c) = {c}\nP(a) = {a}\nactual c, a"


@pytest.mark.parametrize("stability", [0, 0.7])
def test_graded_scores_match_their_closed_forms(stability):
    c, a = (stability + (1 - stability) * prior for prior in (0.1, 0.8))

    def score(kind, operator):
        query = f"{kind}(c, e, stability={stability})"
        answer = butfor.solve(two_causes(operator, 0.1, 0.8), query)
        assert answer.steps
        return answer.value

    assert score("necessity_sufficiency", "and") == pytest.approx(1 - c + c * a)
    assert score("necessity_sufficiency", "or") == pytest.approx(c)
    for operator, both, e in [("and", c * a, c * a), ("or", c, c + a - c * a)]:
        correlation = (both - c * e) / (c * (1 - c) * e * (1 - e)) ** 0.5
        assert score("effect_size", operator) == pytest.approx(correlation)


def test_graded_scores_with_a_missing_or_certain_prior():
    answer = butfor.solve("e = c and a\nP(c) = 0.1\nactual c, a", "necessity_sufficiency(c, e)")
    assert (answer.low, answer.high) == pytest.approx((0.9, 1))
    assert butfor.solve(two_causes("or", 0.1, 1), "effect_size(c, e)").status == "undefined"
    answer = butfor.solve("e = c and a\nactual c, a", "effect_size(c, e, stability=0.5)")
    assert 0 <= answer.low < answer.high <= 1


def test_blame_is_expected_responsibility():
    squad = """
    live in {first, second, third}
    P(live=first) = 1/3
    P(live=second) = 1/3
    dies = (live=first and a) or (live=second and b) or (live=third and c)
    actual a, b, c, live=second
    """
    assert butfor.solve(squad, "blame(b, dies)").value == pytest.approx(1 / 3 + 2 / 3 * 1 / 2)
    answer = butfor.solve("e = c or a\nP(a) = 0.4", "blame(c, e)")
    assert answer.value == pytest.approx(0.6 + 0.4 / 2)
    with pytest.raises(LimitError, match="situations"):
        butfor.solve(vote(15).split("\n")[0], "blame(v0, wins)")


def test_stability_is_written_and_checked():
    model = parse_model(two_causes("or", 0.1, 0.8))
    text = "effect_size(c, e, stability=0.7)"
    assert write_query(parse_query(text, model)) == text
    with pytest.raises(ModelError, match="between 0 and 1"):
        parse_query("effect_size(c, e, stability=2)", model)
