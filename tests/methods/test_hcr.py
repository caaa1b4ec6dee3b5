import json
from dataclasses import replace
from itertools import product

import pytest

from butfor.llm.stated import Form
from butfor.methods.judging.marking import match
from butfor.methods.judging.questions import asks_about_intention
from butfor.methods.judging.setting import FACTORS
from tests.methods.scripts import problem, run, steps_of


def marks(letters, order=0):
    """`SN` is an event that is sufficient and necessary."""
    return {"order": order} | {n: m in letters for n, m in zip(FACTORS, "SNHVI", strict=True)}


def annotated(focal, others, outcome="The vine dies"):
    events = {"focal_causal_events": focal, "other_causal_events": others}
    return problem(annotations={"hcr": {"causal_events": events, "outcome_event": {outcome: {}}}})


def script(*events, focal=1, **replies):
    names = ["Frost strikes the vineyard", "Pia leaves the cover off", "A gale blows"]
    listed = [
        {"description": name, "order": event["order"], "focal": place < focal}
        for place, (name, event) in enumerate(zip(names, events, strict=False))
    ]
    return {
        "setting": {"events": listed, "outcome": "The vine is killed"},
        "factors": {"factors": [{"event": n, **event} for n, event in enumerate(events, 1)]},
    } | {step.replace("_", " "): reply for step, reply in replies.items()}


def by_the_table(focal, others):
    """The published table, row by row."""
    s, n, h, v, i = (focal[name] for name in FACTORS)
    d = [e for e in (focal, *others) if e["sufficient"] and not e["necessary"]]
    c = [e for e in (focal, *others) if e["halpern_pearl"] and not e["sufficient"]]
    d_orders, c_orders = {e["order"] for e in d}, {e["order"] for e in c}
    heaviest = all(i - v >= e["behavior_intended"] - e["norm_violated"] for e in d)
    rows = [
        (s and n, True),
        (s and len(d_orders) > 1 and focal["order"] == min(d_orders), True),
        (s and len(d_orders) > 1, False),
        (s, heaviest),
        (h and v, True),
        (h and i, True),
        (h and len(c_orders) > 1, False),
        (h, False),
        (True, False),
    ]
    return next((rule, yes) for rule, (holds, yes) in enumerate(rows, 1) if holds)


def test_the_oracle_follows_the_table_on_every_pair_of_events():
    from butfor.methods.hcr_oracle import solve

    patterns = ["".join(each) for each in product(*((letter, "") for letter in "SNHVI"))]
    rules = set()
    for ours, theirs, order in product(patterns, patterns, range(3)):
        focal, other = marks(ours, 1), marks(theirs, order)
        result = solve(annotated({"a": focal}, {"b": other}), None)
        assert (result.fields["rule"], result.fields["said_yes"]) == by_the_table(focal, [other])
        assert f"by rule {result.fields['rule']} (" in result.steps["explanation"]
        rules.add(result.fields["rule"])
    assert rules == set(range(1, 10))


@pytest.mark.parametrize(
    ("focal", "answer", "rule"),
    [
        ({"a": {"sufficient": True, "halpern_pearl": True}}, "yes", 1),
        ({"a": {"necessary": "True", "norm_violated": 1}}, "yes", 5),
        ({"a": {}}, "no", 9),
        ({"a": marks(""), "b": marks("NHI")}, "yes", 6),
        ({}, "no", None),
    ],
)
def test_the_oracle_with_missing_factors_and_any_number_of_focal_events(focal, answer, rule):
    result, _ = run("hcr-oracle", {}, annotated(focal, None))
    assert (str(result.answer), result.fields.get("rule")) == (answer, rule)


@pytest.mark.parametrize("annotations", [{}, {"hcr": {"causal_events": []}}, {"hcr": "text"}])
def test_the_oracle_without_usable_annotations(annotations):
    result, _ = run("hcr-oracle", {}, problem(annotations=annotations))
    assert result.failure.outcome == "unparsed"


def test_a_fixed_rule_takes_two_calls():
    result, requests = run("hcr", script(marks("NHV"), marks("NH")))
    assert steps_of(requests) == ["setting", "factors"]
    assert problem().context in requests[1].text
    assert str(result.answer) == "yes"
    assert result.steps["explanation"].startswith(
        '"Frost strikes the vineyard" is a cause of "The vine is killed", by rule 5 (norm'
    )


@pytest.mark.parametrize("verdict", ["yes", "no"])
@pytest.mark.parametrize(
    ("rule", "events", "asks", "never"),
    [
        (4, (marks("S"), marks("SV")), "at least as responsible", "more responsible"),
        (7, (marks("NH", 1), marks("NH")), "more responsible", "at least as"),
    ],
)
def test_a_comparison_sees_the_story_and_asks_one_thing(rule, events, asks, never, verdict):
    reply = f"Yes and no: nobody knows.\nAnswer: {verdict}"
    result, requests = run("hcr", script(*events) | {f"rule {rule}": reply})
    assert (str(result.answer), result.fields["rule"]) == (verdict, rule)
    assert all(part in requests[2].text for part in (problem().context, "Pia leaves", asks))
    assert never not in requests[2].text


def test_no_comparison_is_made_once_a_focal_event_is_a_cause():
    result, requests = run("hcr", script(marks("NH", 1), marks("NHI"), focal=2))
    assert (len(requests), result.fields["rule"]) == (2, 6)


def test_factors_must_cover_every_event():
    replies = script(marks("SN"), marks(""))
    replies["factors"] = [script(marks("SN"))["factors"], replies["factors"]]
    result, requests = run("hcr", replies)
    assert "each event from 1 to 2" in requests[2].text
    assert str(result.answer) == "yes"


def test_the_ablations_leave_the_verdict_to_the_llm():
    replies = script(marks("SN"), answer="Answer: no")
    first, first_requests = run("hcr-fo", replies)
    second, second_requests = run("hcr-ft", replies)
    assert steps_of(first_requests) == ["setting", "answer"]
    assert steps_of(second_requests) == ["setting", "factors", "answer"]
    assert "sufficient" not in first_requests[-1].text
    assert "sufficient: true" in second_requests[-1].text
    assert str(first.answer) == str(second.answer) == "no"


@pytest.mark.parametrize("name", ["hcr", "hcr-fo", "hcr-ft", "hcr-exact"])
def test_an_intention_question_skips_the_stages(name):
    asked = problem(question="Did Pia intentionally kill the vine?")
    result, requests = run(name, {"answer": "Answer: yes"}, asked)
    assert (len(requests), result.fields) == (1, {"question_kind": "intention", "said_yes": 1})


@pytest.mark.parametrize(
    ("question", "intention"),
    [
        ("Did she do it on purpose?", True),
        ("Did she intend to harm it?", True),
        ("Was the harm intentional?", True),
        ("She intentionally left it off. Did she cause the harm?", False),
        ("Did the superintendent cause the intended harm?", False),
    ],
)
def test_which_questions_are_about_intention(question, intention):
    assert asks_about_intention(question) is intention


def test_other_forms_are_refused_without_a_call():
    result, requests = run("hcr", {}, problem(Form.NUMBER))
    assert (requests, result.failure.outcome) == ([], "unparsed")


def test_annotations_mark_the_setting_and_never_reach_the_llm():
    gold = {"Pia does not put the cover on": marks("NHV"), "A goat eats the roots": marks("")}
    asked = annotated({"There is a frost in the vineyard": marks("NH")}, gold)
    replies = script(marks("NH"), marks("NH"))
    result, requests = run("hcr", replies, asked)
    assert requests == run("hcr", replies, replace(asked, annotations={}))[1]
    names = "ce", "oe", "norm_violated_accuracy", "necessary_accuracy"
    assert [result.fields[name] for name in names] == [2 / 3, 1, 0.5, 1]


def test_matching_is_one_to_one():
    found = ["Raj opens the tap", "Mia opens the tap", "Mia turns the tap on"]
    assert match(found, ["Mia opens the tap", "Raj opened his tap"]) == [(0, 1), (1, 0)]


def written(mechanisms, a="", b="", order=0, occur=True):
    events = [
        {"name": name, "description": name, "focal": name == "a"} | marks(letters, at)
        for name, letters, at in (("a", a, 0), ("b", b, order))
    ]
    events[0]["occur"] = occur
    outcome = {"name": "y", "description": "y"}
    return json.dumps({"events": events, "outcome": outcome, "mechanisms": mechanisms.split(";")})


@pytest.mark.parametrize(
    ("reply", "factors", "rule", "answer", "strength"),
    [
        # With both causes present, strength is 1 - P(a) + P(a) P(b) for "and", and P(a) for "or".
        (written("y = a and b", a="V"), "NH", 5, "yes", 0.8 + 0.2 * 0.8),
        (written("y = a and b", b="V"), "NH", 8, "no", 0.2 + 0.8 * 0.2),
        (written("y = a and b", order=1), "NH", 7, "no", 0.2 + 0.8 * 0.8),
        (written("y = not a and b", a="V", occur=False), "NH", 5, "yes", 0.8 + 0.2 * 0.8),
        (written("y = a or b"), "SH", 4, "yes", 0.8),
        (written("y = a or b", a="V"), "SH", 4, "no", 0.2),
        (written("y = a"), "SNH", 1, "yes", 1),
        (written("y = b"), "", 9, "no", 0),
        (written("p = a;q = b and not p;y = p or q", order=1), "SH", 4, "yes", 0.8),
        # An earlier backup that is cut short, which rule 2 alone would call a cause.
        (written("q = b;p = a and not q;y = p or q", order=1), "S", 9, "no", 0),
    ],
)
def test_the_engine_computes_the_factors(reply, factors, rule, answer, strength):
    result, _ = run("hcr-exact", {"model": reply})
    assert [result.fields[name] for name in FACTORS[:3]] == [each in factors for each in "SNH"]
    assert (result.fields["rule"], str(result.answer)) == (rule, answer)
    assert result.fields["strength"] == pytest.approx(strength)


@pytest.mark.parametrize(
    ("mechanisms", "complaint"),
    [
        ("y = a and not b", "do not give what happened"),
        ("y = a and c", "neither events nor given by a mechanism: c"),
        ("y = a and", "make no model"),
        ("y = p;p = y or a", "cycle"),
        ("y = a + normal(0, 1) > 1", "must have no noise"),
        ("p = a", "has no mechanism"),
        ("y = a;b -> y", "must have the form"),
    ],
)
def test_faulty_mechanisms_go_back_for_repair(mechanisms, complaint):
    result, requests = run("hcr-exact", {"model": [written(mechanisms), written("y = a")]})
    assert complaint in requests[1].messages[-1]["content"]
    assert str(result.answer) == "yes"


@pytest.mark.parametrize(("needed", "sufficient"), [(1, 1), (2, 0)])
def test_sufficiency_is_exact_with_the_most_events(needed, sufficient):
    names = [f"v{n}" for n in range(16)]
    events = [{"name": n, "description": n, "focal": n == "v0"} | marks("") for n in names]
    mechanisms = [f"y = {' + '.join(names)} >= {needed}"]
    reply = json.loads(written("")) | {"events": events, "mechanisms": mechanisms}
    result, _ = run("hcr-exact", {"model": reply})
    assert [result.fields[name] for name in FACTORS[:3]] == [sufficient, 0, 1]
