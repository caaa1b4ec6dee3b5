import pickle
from itertools import islice

import pytest

import butfor
from benchmarks.fuzz import trials
from butfor.errors import NotationError
from butfor.model.formats import parse_file
from butfor.model.notation import parse_model
from tests.model.test_formats import BIF, NET, XML


@pytest.mark.parametrize("target", ["notation", "networks", "replies"])
def test_damaged_text_parses_back_equal_or_is_refused(target):
    assert not [(fault, text) for text, fault, _ in islice(trials(target, 0), 1000) if fault]


@pytest.mark.parametrize("text", [BIF, NET, XML], ids=["bif", "net", "xml"])
def test_half_a_surrogate_pair_is_refused(text):
    with pytest.raises(NotationError, match="is not a character"):
        parse_file(text.replace("clear", "cl\ud800ar"), "lawn")


def test_a_variable_with_many_states_acts_like_any_other():
    states = tuple(f"s{index}" for index in range(200))
    model = parse_model(f"w in {{{', '.join(states)}}}\nP(w=s199) = 0.25")
    assert model.states("w") == states
    assert pickle.loads(pickle.dumps(model)) == model
    assert butfor.solve(model, "P(not w=s199)").value == pytest.approx(0.75)
    with pytest.raises(NotationError, match="no state 's200'"):
        butfor.solve(model, "P(w=s200)")


@pytest.mark.parametrize(
    ("line", "query", "remedy"),
    [
        ("P(a) = 1 - 0.3", "P(b)", "no arithmetic"),
        ("a, c -> b", "P(b)", "a line of its own"),
        ("c -> a, b", "P(b)", "a line of its own"),
        ("c --> a", "P(b)", "`a -> b`"),
        ("c ~ normal(0, 1)", "P(b)", "`x = normal"),
        ("do(a)", "P(b)", "goes in the query"),
        ("", "P(b[do(a)])", "after the bar"),
        ("", "P(a, b) / P(a)", "ask for each"),
    ],
)
def test_a_habit_from_another_notation_gets_its_remedy(line, query, remedy):
    with pytest.raises(NotationError, match=remedy):
        butfor.solve(f"a -> b\n{line}", query)
