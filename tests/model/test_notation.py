import ast
import json
import random
from pathlib import Path

import pytest

from butfor.errors import ButforError, InputError, LimitError, NotationError
from butfor.model import expressions as ex
from butfor.model.events import Event, Natural, Setting
from butfor.model.model import Model
from butfor.model.notation import (
    parse_model,
    parse_number,
    parse_query,
    write_expression,
    write_number,
    write_query,
)
from butfor.model.query import (
    ActualCause,
    Adjusts,
    BetterAdjustment,
    Comparison,
    Difference,
    Effect,
    Expectation,
    Independent,
    Probability,
)
from butfor.model.statements import Categorical, Edge, Ignore, Mechanism, Number, Stated

CASES = [
    json.loads(line)
    for file in sorted((Path(__file__).parent.parent / "cases").glob("*.jsonl"))
    for line in file.read_text(encoding="utf-8").splitlines()
]

EVERYTHING = """
x -> m -> y <- z   # a comment
x <-> y
latent ability, u
binary alone
P(late | weather=snow, not x) = 60%
weather in {sun, rain, snow}
Age in {"<5", "5-12", 12}
smoke in {yes, no}
P(x | u) >= 1/3
P(y | do(x), z) <= 120 of 400
P(y | do(x), not z) = 120 of 400 +- 0.02
P(not y[not x] | x, y, not Age="<5") = 1.5e-3
dose = 2*x + normal(0, 1)
pressure = 120 + 15*x - dose/2 + normal(0, 10)
high = pressure > 130 and not weather=sun
outlook in {good, bad}
outlook = bad if high or smoke else good
actual x, not z, weather=rain, dose=1
ignore "9 in 10 \\"vans\\" are #red" because "unrelated"
"""
MODEL = parse_model(EVERYTHING)
X, NOT_X, Y = Setting("x"), Setting("x", False), Event("y")
P_Y, P_Z = Probability((Y,)), Probability((Event("z"),))

QUERIES = {
    "P(y | z, do(not x))": Probability((Y,), (Event("z"),), (NOT_X,)),
    "P(y[x, m[not x]])": Probability((Event("y", world=(X, Natural("m", (NOT_X,)))),)),
    "P(y[x, m[]])": Probability((Event("y", world=(X, Natural("m", ()))),)),
    "P(not weather=snow)": Probability((Event("weather", "snow", "!="),)),
    "P(weather[x] != snow)": Probability((Event("weather", "snow", "!=", (X,)),)),
    "P(not pressure > 130)": Probability((Event("pressure", 130, "<="),)),
    "P(y=1 | x=false)": Probability((Y,), (Event("x", False),)),
    "P(Age=12 | do(not smoke))": Probability((Event("Age", "12"),), do=(Setting("smoke", "no"),)),
    "E(pressure[dose=-2.5] | y)": Expectation("pressure", (Y,), (), (Setting("dose", -2.5),)),
    "ate(not x, y)": Effect("ate", NOT_X, X, Y),
    "pns(smoke, y)": Effect("pns", Setting("smoke", "yes"), Setting("smoke", "no"), Y),
    "att(weather=snow vs sun, y)": Effect(
        "att", Setting("weather", "snow"), Setting("weather", "sun"), Y
    ),
    "ate(dose=2 vs dose=1, pressure)": Effect(
        "ate", Setting("dose", 2), Setting("dose", 1), Event("pressure")
    ),
    "nie(x, y, {m, z})": Effect("nie", X, NOT_X, Y, ("m", "z")),
    "cde(x, y, not m)": Effect("cde", X, NOT_X, Y, held=(Setting("m", False),)),
    "adjusts(x, y, {})": Adjusts("x", "y"),
    "adjusts(x, y) < adjusts(x, y, ability)": BetterAdjustment(
        Adjusts("x", "y", ("ability",)), Adjusts("x", "y")
    ),
    "independent(x, z | y, m)": Independent("x", "z", ("y", "m")),
    "effect_size(x, outlook=bad)": ActualCause("effect_size", X, Event("outlook", "bad")),
    "P(y) != 0": Comparison(P_Y, "!=", 0),
    "7% < P(y)": Comparison(P_Y, ">", 0.07),
    "P(y) - P(z) >= -1/4": Comparison(Difference(P_Y, P_Z), ">=", -0.25),
    "P(y) - (P(z) - P(y))": Difference(P_Y, Difference(P_Z, P_Y)),
    "P(y) = P(z)": Comparison(P_Y, "=", P_Z),
}


def test_every_case_parses_and_prints_back_equal():
    for case in CASES:
        model = parse_model(case["model"])
        query = parse_query(case["query"], model)
        assert parse_model(str(model)) == model
        assert parse_query(write_query(query), model) == query


def test_shortcuts_give_what_the_parser_gives():
    for text in [case["model"] for case in CASES] + ["w in {a, b}\nP(w=a | not x) = 0.000"]:
        indented = "\n".join(f" {line}" for line in text.splitlines())
        assert parse_model(indented) == parse_model(text)


def test_every_kind_of_statement_prints_back_equal():
    assert parse_model(str(MODEL)) == MODEL
    assert Edge("z", "y") in MODEL.statements
    assert Ignore('9 in 10 "vans" are #red', "unrelated") in MODEL.statements
    assert [type(setting.state) for setting in MODEL.actual] == [bool, bool, str, float]


@pytest.mark.parametrize("text", QUERIES)
def test_query(text):
    assert parse_query(text, MODEL) == QUERIES[text]
    assert parse_query(write_query(QUERIES[text]), MODEL) == QUERIES[text]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("0.3", Number(0.3, 0.005)),
        ("0.300", Number(0.3, 0.0005)),
        (".25", Number(0.25, 0.005)),
        ("7%", Number(0.07, 0.005)),
        ("12.5 %", Number(0.125, 0.0005)),
        ("1e-4", Number(0.0001, 0.00005)),
        ("100%", Number(1)),
        ("0.00", Number(0)),
        ("1/3", Number(1 / 3)),
        ("3 in 10", Number(0.3)),
        ("1234567/98765431", Number(1234567 / 98765431)),
        ("120 of 400", Number(0.3, 0, (120, 400))),
    ],
)
def test_printed_digits_set_the_slack(text, number):
    assert parse_number(text) == number
    assert parse_number(write_number(number)) == number


@pytest.mark.parametrize(
    "name",
    [
        *("P", "E", "do", "not", "true", "False", "latent", "actual", "normal", "vs", "1e5", "2nd"),
        *("größe", "a b", 'a"b\\', "a#b", "a\nb", "\x1b[0m", "x, y", "→"),
    ],
)
def test_any_name_or_state_prints_back_equal(name):
    row = Probability((Event("c", name),), (Event(name, False),), (Setting(name),))
    choice = ex.IfElse(ex.Constant(name), ex.Variable(name), ex.Constant("other"))
    model = Model(
        (
            Categorical("c", (name, "other")),
            Edge(name, "c"),
            Mechanism(name, ex.Variable("root")),
            Mechanism("c", choice),
            Stated(row, Number(0.5)),
        )
    )
    assert parse_model(str(model)) == model
    effect = Effect("ate", Setting("c", "other"), Setting("c", name), Event(name))
    assert parse_query(write_query(effect), model) == effect


def random_expression(rng, depth, numeric):
    def parts(numeric):
        return tuple(random_expression(rng, depth - 1, numeric) for _ in range(rng.randint(2, 3)))

    if not depth or rng.random() < 0.2:
        numbers = [ex.Constant(-5.0), ex.Constant(2.5)] if numeric else []
        return rng.choice([*map(ex.Variable, "abc"), ex.Constant(True), *numbers])
    if rng.random() < 0.15:
        then, otherwise = parts(numeric)[:2]
        return ex.IfElse(then, parts(False)[0], otherwise)
    if numeric and rng.random() < 0.7:
        terms = parts(True)[: rng.randint(1, 3)]
        return ex.Sum(tuple((rng.choice([1.0, -1.0, 0.5, -3.0]), term) for term in terms))
    if rng.random() < 0.3:
        left, right = parts(True)[:2]
        return ex.Compare(left, rng.choice(["=", "!=", "<", ">="]), right)
    return rng.choice([ex.And, ex.Or, lambda operands: ex.Not(operands[0])])(parts(False))


def test_precedence_is_pythons():
    def nesting(node):
        """The tree's shape in the operators that both languages group alike."""
        match node:
            case ast.BoolOp(op, values):
                return type(op).__name__, [*map(nesting, values)]
            case ex.And(values) | ex.Or(values):
                return type(node).__name__, [*map(nesting, values)]
            case ast.UnaryOp(ast.Not(), operand) | ex.Not(operand):
                return "Not", nesting(operand)
            case ast.IfExp(test, body, orelse) | ex.IfElse(body, test, orelse):
                return "If", nesting(test), nesting(body), nesting(orelse)
            case ast.Compare(left, _, [right]) | ex.Compare(left, _, right):
                return "Compare", nesting(left), nesting(right)
        return "term"

    rng = random.Random(0)
    for _ in range(300):
        expression = random_expression(rng, 4, numeric=rng.random() < 0.5)
        text = write_expression(expression)
        assert parse_model(f"y = {text}").mechanisms["y"] == expression
        assert nesting(ast.parse(text, mode="eval").body) == nesting(expression)


@pytest.mark.parametrize(
    ("text", "line", "column", "message"),
    [
        ("a -> b\nP(b | a) = 130%", 2, 12, "between 0 and 1, not '130%'"),
        ("P(a) = -0.1", 1, 8, "negative"),
        ("P(a) = 0,5", 1, 8, "decimal point"),
        ("P(a) = 1/0", 1, 8, "zero"),
        ("P(a | b = 0.5", 1, 14, "expected ')'"),
        ("P(a) < 0.5", 1, 6, "'<='"),
        ("a -> b\nb -> c\n\nc -> a", 4, 1, "cycle: a -> b -> c -> a"),
        ("a = not a", 1, 1, "cycle: a -> a"),
        ("w in {sun, snow}\nP(w=snoww) = 0.1", 2, 5, "did you mean 'snow'"),
        ("w in {sun, snow}\nP(y | w) = 0.1", 2, 7, "needs a state"),
        ("weather in {a, b}\nP(wether=a) = 0.1", 2, 3, "did you mean 'weather'"),
        ("w in {a, a}", 1, 1, "twice"),
        ("w in {a, b}\nw = a if x else c", 2, 17, "no state 'c'"),
        ("y = w=snow", 1, 6, "declares the states"),
        ("y = a\ny = b", 2, 1, "another mechanism"),
        ("y = a * b", 1, 7, "additive"),
        ("n = a + b\ny = c and n", 2, 11, "compare it"),
        ("n = normal(0, -1)", 1, 5, "negative"),
        ("y = exp(x)", 1, 5, "no function"),
        ("laten u", 1, 1, "did you mean 'latent'"),
        ("heavy rain -> wet", 1, 7, "double quotes"),
        ("dog-out -> bark", 1, 4, "hyphen"),
        ('a -> "b', 1, 6, "closing"),
        ("a <-> a", 1, 1, "two variables"),
        ("y = " + "(" * 5000, 1, 45, "nested"),
        ("y = " + "not " * 5000, 1, 165, "nested"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_faulty_model_names_the_place(text, line, column, message):
    with pytest.raises(NotationError) as caught:
        parse_model(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("P(y | presure > 1)", 7, "did you mean 'pressure'"),
        ("P(Y)", 3, "did you mean 'y'"),
        ("P(weather=fog)", 11, "sun"),
        ("P(pressure)", 3, "continuous"),
        ("P(ability)", 3, "binary ability"),
        ("P(y | do(x, not x))", 10, "two values"),
        ("P(y | do(not weather=sun))", 10, "one value"),
        ("P(y or z)", 5, "commas"),
        ("E(weather)", 3, "no mean"),
        ("ate(weather=snow, y)", 17, "snow vs sun"),
        ("ate(x, x)", 5, "two roles"),
        ("nde(x, y)", 9, "mediator"),
        ("butfor(x, y)", 1, "did you mean 'but_for'"),
        ("cause(x, y) > 0", 1, "verdict"),
        ("P(y) P(z)", 6, "end of the line"),
    ],
)
def test_a_faulty_query_names_the_place(text, column, message):
    with pytest.raises(NotationError) as caught:
        parse_query(text, MODEL)
    assert caught.value.column == column
    assert message in str(caught.value)


def test_limits():
    for text in ("a -> b\n" * 2_000_000, "\n" * 300_000, "a" * 300_000):
        with pytest.raises(LimitError):
            parse_model(text)
    with pytest.raises(InputError, match="empty"):
        parse_model("# only a comment\n")
    for query in ("P(y)" + " - P(y)" * 5000, "P(" + "y[" * 5000, "(" * 5000):
        with pytest.raises(NotationError, match="nested"):
            parse_query(query, MODEL)


def damaged(rng, text):
    pieces = [*'()[]{}|,="#%/-<>*\\\n 019e.', "not ", " if ", " in ", " vs ", "do(", "1e999", "²"]
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        other = rng.randrange(len(text) + 1)
        filling = rng.choice(["", rng.choice(pieces), text[other : other + 8]])
        text = text[:start] + filling + text[start + rng.randrange(4) :]
    return text


def test_damaged_text_is_refused_or_prints_back_equal():
    rng = random.Random(1)
    for _ in range(1500):
        try:
            model = parse_model(damaged(rng, EVERYTHING))
        except ButforError:
            continue
        assert parse_model(str(model)) == model
    for _ in range(3000):
        try:
            query = parse_query(damaged(rng, rng.choice(list(QUERIES))), MODEL)
        except ButforError:
            continue
        assert parse_query(write_query(query), MODEL) == query
