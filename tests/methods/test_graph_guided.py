from random import Random

import pytest

from butfor.llm.messages import Unusable
from butfor.llm.stated import Form
from butfor.methods.graph_guided import Plan
from butfor.methods.graphing.extraction import Style
from butfor.methods.graphing.layout import Layout, lay_out
from butfor.methods.graphing.sentences import links_in
from butfor.methods.graphing.sketch import Sketch
from butfor.model.notation import parse_model
from tests.methods.scripts import problem, run, steps_of

ASKED = problem(Form.NUMBER, "How likely is rot?")
TRUTH = Sketch.of_model(parse_model("rain -> mud -> rot\nrain <-> rot\nP(rain) = 0.2"))


def pair(first, direction, second, confidence):
    return {"pair": [first, second], "direction": direction, "confidence": confidence}


def edges(*links):
    return {"edges": [dict(zip(("cause", "effect"), e.split(), strict=True)) for e in links]}


def script(**changes):
    variables = [{"name": "Heavy Rain", "value": True}, {"name": "mud"}, {"name": "rot"}]
    return {
        "variables": {
            "variables": [*variables, {"name": "soil", "latent": True}],
            "numbers": ["P(heavy_rain) = 0.2"],
        },
        "pairs": {
            "pairs": [
                pair("heavy_rain", "->", "mud", 0.95),
                pair("rot", "<-", "mud", 90),
                pair("heavy_rain", "<-", "rot", 0.75),
                pair("soil", "->", "rot", 0.5),
                pair("soil", "->", "mud", 0.1),
                pair("soil", "None", "heavy_rain", 1),
            ]
        },
        "check": edges("heavy_rain mud", "mud rot", "soil rot"),
        "answer": "So 0.2 * 0.5.\nAnswer: 0.1",
    } | changes


def test_the_four_steps():
    result, (_, pairs, check, answer) = run("graph-guided", script(), ASKED)
    assert result.answer.value == 0.1
    assert pairs.text.count("heavy_rain, ") == 3
    assert "left out so far:\nsoil -> rot\n\n" in check.text
    assert "soil -> mud" not in check.text
    assert "must break: heavy_rain -> mud -> rot -> heavy_rain" in check.text
    assert "[Causal Graph]\nheavy_rain -> mud\nmud -> rot\nsoil -> rot\n\n" in answer.text
    assert "[Observed Variables]\nheavy_rain [in the question: True]" in answer.text
    assert "[Latent Variables]\nsoil" in answer.text
    assert "[Numbers]\nP(heavy_rain) = 0.2" in answer.text
    assert Sketch.from_steps(result.steps).variables[-1].latent


def test_a_cycle_that_survives_the_check_loses_its_weakest_edge():
    check = edges("rot heavy_rain", "mud rot", "heavy_rain mud", "mud mud")
    result, _ = run("graph-guided", script(check=check), ASKED)
    assert result.steps["graph"] == [["heavy_rain", "mud"], ["mud", "rot"]]
    assert result.steps["cut_from_cycles"] == [["rot", "heavy_rain"], ["mud", "mud"]]


def test_an_unknown_name_goes_back_and_a_failure_keeps_the_steps():
    result, requests = run("graph-guided", script(check=edges("snow mud")), ASKED)
    assert steps_of(requests) == ["variables", "pairs", "check", "check"]
    assert "not among the variables: snow" in requests[-1].text
    assert result.failure.outcome == "unparsed"
    assert result.steps["numbers"] == ["P(heavy_rain) = 0.2"]


def test_many_variables_are_not_listed_in_pairs():
    many = {"variables": [{"name": f"v{n}"} for n in range(40)]}
    replies = script(variables=many, pairs={"pairs": []}, check=edges("v1 v39"))
    result, requests = run("graph-guided", replies, ASKED)
    assert "v1, v2" not in requests[1].text
    assert result.steps["graph"] == [["v1", "v39"]]


def test_the_natural_style_with_a_paraphrase():
    replies = script(links="Heavy rain causes mud.", paraphrase="**Question:** Odds of rot?")
    result, requests = run(Plan(Style.NATURAL, Layout.PROSE, True).method(), replies, ASKED)
    assert steps_of(requests) == ["variables", "links", "paraphrase", "answer"]
    assert result.steps["graph"] == [["heavy_rain", "mud"]]
    assert "Odds of rot?" in requests[-1].text
    assert ASKED.question not in requests[-1].text


def test_a_given_graph_is_altered_and_needs_one_call():
    plan = Plan(given=lambda _: TRUTH, alter=lambda s, _: s.with_shuffled_names(Random(1)))
    result, [request] = run(plan.method(), script(), ASKED)
    shown = Sketch.from_steps(result.steps["shown"])
    assert Sketch.from_steps(result.steps) == TRUTH
    assert len(shown.edges) == len(TRUTH.edges) == 4
    assert all(new[0] != old[0] for new, old in zip(shown.edges, TRUTH.edges, strict=True))
    assert all(f"{cause} -> {effect}" in request.text for cause, effect in shown.edges)


@pytest.mark.parametrize(
    ("layout", "shown"),
    [
        (Layout.FULL, [True, True, True]),
        (Layout.NO_GRAPH, [False, True, True]),
        (Layout.EDGES_ONLY, [True, False, False]),
        (Layout.PROSE, [False, False, True]),
    ],
)
def test_layouts(layout, shown):
    text = lay_out(ASKED, TRUTH, layout)
    assert [part in text for part in ("rain -> mud", "[Observed", "P(rain) = 0.2")] == shown
    assert all(part in text for part in (ASKED.context, ASKED.question, ASKED.instruction))


@pytest.mark.parametrize(
    ("prose", "links"),
    [
        ("Rain causes mud and rot.", "rain>mud rain>rot"),
        ("Both rain and mud directly affect rot.", "rain>rot mud>rot"),
        ("`rot` is caused by **mud**, which is a pity.", "mud>rot"),
        ("Rain causes mud, which in turn causes rot.", "rain>mud mud>rot"),
        ("Rain causes mud, and no show causes rot.", "rain>mud no_show>rot"),
        ("Mud depends on rain and causes rot.", "rain>mud mud>rot"),
        ("- rain -> mud -> rot", "rain>mud mud>rot"),
        ("Rain causes mud, but rain doesn't cause rot.", "rain>mud"),
        ("Rain causes mud, not rot.", "rain>mud"),
        ("Rain, which is not observed, causes mud.", "rain>mud"),
        ("Rain (never seen) causes mud.", "rain>mud"),
        ("Rain causes mud, and nothing causes rain.", "rain>mud"),
        ("Nothing causes anything.", ""),
    ],
)
def test_links_in_prose(prose, links):
    found = links_in(prose, ["rain", "mud", "rot", "no_show"])
    assert [f"{cause}>{effect}" for cause, effect in found] == links.split()


def test_prose_without_links_is_not_an_empty_graph():
    with pytest.raises(Unusable):
        links_in("Rain and mud are interesting.", ["rain", "mud"])
