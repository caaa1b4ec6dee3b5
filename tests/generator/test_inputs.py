"""Options, and users' own domains and models."""

import re
from pathlib import Path

import pytest

import butfor
from butfor.generator.domain import built_in_names, find_domain
from butfor.model.notation import parse_model
from tests.generator.brute_force import disagreement

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "extending.md"
DOMAIN = re.search(r"```toml.*?\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
MODEL = """
weather in {sun, rain, snow}
weather -> late <- strike
late -> scolded
P(weather=sun) = 0.5
P(weather=rain) = 0.375
P(strike) = 0.1
P(late | weather=sun, strike) = 0.6
P(late | weather=rain, strike) = 0.7
P(late | weather=snow, strike) = 0.95
P(late | weather=sun, not strike) = 0.1
P(late | weather=rain, not strike) = 0.25
P(late | weather=snow, not strike) = 0.55
P(scolded | late) = 0.8
P(scolded | not late) = 0.05
"""


def test_the_built_in_domains_are_large_and_varied():
    assert len(built_in_names()) >= 8
    for domain in map(find_domain, built_in_names()):
        assert domain.capacity == len(domain.concepts) >= 25
        assert any(each.levels for each in domain.concepts.values())
        assert any(each.measure for each in domain.concepts.values())


def test_the_domain_in_the_manual_makes_items(tmp_path):
    (path := tmp_path / "bakery.toml").write_text(DOMAIN)
    items = list(butfor.generate(64, domains=path, nodes="3-5", noise="all"))
    assert {item.domain for item in items} == {"bakery"}
    assert len({item.task for item in items}) == 4
    assert not any(map(disagreement, items))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format 2"),
        ("format = 1", "format 1", "not valid TOML.*line 1"),
        ('one = "loaf"', "", "lacks `one`"),
        ('one = "loaf"', "one = 1", "`one` of the domain must be text"),
        ('["rising"]', '["risng"]', "'risng', which is not a variable; did you mean 'rising'"),
        ('["rising"]', '"rising"', "must be a list"),
        ("raises", "raise", "unknown key 'raise'; did you mean 'raises'"),
        ('"rise well"', '"rises well"', "must begin with a verb"),
        ('"rise well"', '"sell out"', "phrase 'sell out' is used twice"),
        ('"sell out"', '"sell out"\nraises = ["rising"]', "cycle: .*rising"),
        ("spread = 8", "spread = 0", "spread"),
        ("spread = 8", "spread = nan", "spread"),
    ],
)
def test_a_faulty_domain_is_named(tmp_path, old, new, message):
    assert old in DOMAIN
    (path := tmp_path / "bakery.toml").write_text(DOMAIN.replace(old, new, 1))
    with pytest.raises(butfor.ButforError, match=f"bakery.toml.*{message}"):
        butfor.generate(domains=path)


def test_stories_of_a_model_have_that_model_s_answers():
    model = parse_model(MODEL)
    items = list(butfor.generate(16, model=model))
    assert len({item.task for item in items}) == 4
    for item in items:
        answer = butfor.solve(model, item.query)
        assert (answer.low, answer.high) == pytest.approx(
            (item.answer.low, item.answer.high), abs=1e-6
        )
    assert len(list(butfor.generate(32, model=model, noise="all"))) == 32


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": -1}, "at least 0"),
        ({"n": 2.5}, "whole number"),
        ({"seed": "x"}, "whole number"),
        ({"jobs": 0}, "at least 1"),
        ({"nodes": "7-3"}, "upward"),
        ({"nodes": 41}, "40 or fewer"),
        ({"nodes": "many"}, "such as 3-7"),
        ({"noise": "VP,XX"}, "no noise 'XX'"),
        ({"noise": "VP:2"}, "probability of VP"),
        ({"noise": "VP,IV", "noise_count": 3}, "count of 3"),
        ({"noise": "none", "noise_count": 1}, "count of 1"),
        ({"severity": float("nan")}, "from 0 to 1"),
        ({"types": ""}, "at least one type"),
        ({"preset": "hardd"}, "did you mean 'hard'"),
        ({"domain": "medicine"}, "did you mean 'domains'"),
        ({"domains": "medecine"}, "did you mean 'medicine'"),
        ({"domains": "medicine", "nodes": 40}, "larger domain"),
        ({"tasks": "counterfactual", "forms": "choice"}, "never a choice"),
        ({"model": parse_model("a -> b")}, "complete tables"),
        ({"model": parse_model("P(a) = 0.5")}, "no effect"),
        ({"model": parse_model(MODEL), "types": "binary"}, "own variables"),
        ({"exclude": "absent.jsonl"}, "no file"),
    ],
)
def test_an_impossible_option_is_named_at_once(options, message):
    with pytest.raises(butfor.ButforError, match=message):
        butfor.generate(**options)


def test_noise_may_name_the_clean_row_as_a_study_does():
    assert list(butfor.generate(2, noise="none,VP")) == list(butfor.generate(2, noise="VP"))
