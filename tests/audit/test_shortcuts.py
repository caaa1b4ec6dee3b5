"""Planted shortcuts are found, and sets without one are left alone."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

from benchmarks.shortcut_alarms import alarms, null_set
from butfor.audit.shortcuts import cues, find_shortcuts
from butfor.llm.stated import StatedAnswer
from butfor.report.shortcuts import summary
from tests.audit.running import audit, refusal, run


def with_right_option(change):
    """A set of choices, in half of which the right option is changed."""
    questions = null_set(1, families=100, largest=1, options=4)
    for place, each in enumerate(questions[:50]):
        options = list(each.options)
        options[each.gold.options[0]] = change(options[each.gold.options[0]], each)
        questions[place] = replace(each, options=tuple(options))
    return questions


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda option, question: option + "s" * 40, "the longest option"),
        (lambda option, question: question.context[:19], "most words from the context"),
        (lambda option, question: f"maybe {option}", "maybe"),
    ],
)
def test_what_marks_the_right_option_is_found(change, name):
    found = find_shortcuts(with_right_option(change))
    assert name in [rule.name for rule in (*found.rules, *found.option_words) if rule.found]


def test_position_gets_the_exact_binomial_test():
    questions = null_set(2, families=80, largest=1, options=4)
    questions[:30] = [replace(each, gold=StatedAnswer.option(2)) for each in questions[:30]]
    [rule] = [each for each in find_shortcuts(questions).rules if each.found]
    hits = sum(each.gold.options == (2,) for each in questions)
    assert (rule.name, rule.accuracy.estimate, rule.chance) == ("always option C", hits / 80, 0.25)
    assert rule.p == pytest.approx(2 * binomtest(hits, 80, 0.25, alternative="greater").pvalue)


def test_a_rule_far_below_chance_is_a_shortcut_too():
    """The right option is never the longest, and is as often each of the other three."""
    questions = null_set(2, families=60, largest=1, options=4)
    for place, each in enumerate(questions):
        lengths = [10, 20, 30, 40]
        lengths.insert(each.gold.options[0], lengths.pop(place % 3))
        options = (text[:9].ljust(n, ".") for text, n in zip(each.options, lengths, strict=True))
        questions[place] = replace(each, options=tuple(options))
    found = find_shortcuts(questions)
    [rule] = [each for each in found.rules if each.found]
    assert (rule.name, rule.accuracy.estimate) == ("the longest option", 0)
    assert rule.p == pytest.approx(2 * 0.75**60)
    assert "ruling out its pick" in summary(found)


def test_a_word_gets_fishers_exact_test():
    questions = null_set(3, families=120, largest=1)
    marked = [each.gold.kind == "no" and place % 3 > 0 for place, each in enumerate(questions)]
    questions = [
        replace(each, question=each.question + ". never" * has)
        for each, has in zip(questions, marked, strict=True)
    ]
    [cue] = [each for each in find_shortcuts(questions).cues if each.kind == "word"]
    noes = sum(each.gold.kind == "no" for each in questions)
    assert (cue.name, cue.label, cue.share_with.estimate) == ("never", "no", 1)
    table = [[sum(marked), 0], [noes - sum(marked), 120 - noes]]
    assert cue.p == pytest.approx(2 * fisher_exact(table, alternative="greater").pvalue)


def test_design_effects_match_a_plain_computation():
    questions = null_set(4, families=30, largest=6)
    table = cues._Table(questions)
    y, has = np.array([q.gold.kind == "yes" for q in questions], float), table.has.toarray()
    same = table.families[:, None] == table.families
    pairs = same & ~np.eye(len(y), dtype=bool)
    correlation = np.outer(y - y.mean(), y - y.mean())[pairs].mean() / y.var()
    for x, effect in zip(has, table._design_effects(y, has @ y), strict=True):
        centred = x - x.mean()
        terms = centred * (y - np.where(x, y[x > 0].mean(), y[x == 0].mean()))
        pooled = 1 + correlation * (centred @ pairs @ centred) / (centred @ centred)
        sandwich = terms @ same @ terms / (centred @ centred * y.var())
        assert effect == pytest.approx(max(1, pooled, sandwich))


def test_families_raise_no_false_alarm():
    sets = [null_set(seed, families=40, largest=10) for seed in range(4)]
    assert not any(map(alarms, sets))
    assert alarms([replace(each, family="") for each in sets[0]])


def test_wording_that_only_tells_the_number_of_options_is_no_cue():
    two, four = (null_set(n, families=150, largest=1, options=n) for n in (2, 4))
    four = [replace(q, id=f"{q.id}+", family="", question=f"Of these: {q.question}") for q in four]
    assert not find_shortcuts(two + four).cues


def test_duplicates_by_kind():
    a, b, c, d, *rest = null_set(5, families=20, largest=1, options=3)
    turned = StatedAnswer.option(2 - a.gold.options[0])
    added = [
        replace(a, id="same", context=a.context.upper(), options=a.options[::-1], gold=turned),
        replace(b, id="clash", gold=StatedAnswer.option((b.gold.options[0] + 1) % 3)),
        replace(c, id="near", family="other", context=f"now {c.context}"),
        replace(d, options=(*d.options[:2], d.options[0])),
    ]
    found = {each.kind: each.groups for each in find_shortcuts([a, b, c, *rest, *added]).duplicates}
    assert found == {
        "same": [(a.id, "same")],
        "conflicting": [(b.id, "clash")],
        "near": [(c.id, "near")],
        "options": [(d.id,)],
    }


def test_the_command(tmp_path):
    data, page = tmp_path / "set.jsonl", tmp_path / "page.html"
    rows = [{"text": f"Why {n}?", "options": ["<b>", "x"], "answer": "A"} for n in range(30)]
    data.write_text("\n".join(map(json.dumps, rows)))
    assert "position" in audit(data, "--shortcuts")["found"]
    status, out, _ = run(data, f"--shortcuts --html {page}")
    assert status == 0 and "always option A" in out and "always option A" in page.read_text()
    assert "takes no --treatment" in refusal(data, "--shortcuts --treatment llm")
