"""Mistakes planted in one small story, with each number worked out here by hand."""

from dataclasses import replace

import pytest

import butfor
from butfor.methods.graphing.sketch import Sketch, Variable
from butfor.model.answer import Status
from butfor.model.item import Gold, Noise
from butfor.workflows.studies.diagnosis.graphs import Extracted
from butfor.workflows.studies.diagnosis.truth import Truth
from butfor.workflows.studies.diagnosis.working import check_probabilities, check_sums
from tests.workflows.studies.actors import actor, results, save, true_edges

MODEL = """P(compaction) = 0.3
compaction -> waterlogging
P(waterlogging | compaction) = 0.8
P(waterlogging | not compaction) = 0.2
compaction -> erosion
waterlogging -> erosion
P(erosion | waterlogging, compaction) = 0.9
P(erosion | waterlogging, not compaction) = 0.4
P(erosion | not waterlogging, compaction) = 0.5
P(erosion | not waterlogging, not compaction) = 0.1
erosion -> yield
P(yield | erosion) = 0.25
P(yield | not erosion) = 0.7
ignore "A visitor says that 83% of fields near a road are eroded." because "hearsay"
"""
DOING = 0.3 * 0.9 + 0.7 * 0.4
SEEING = (0.24 * 0.9 + 0.14 * 0.4) / (0.24 + 0.14)
ERODED = 0.24 * 0.9 + 0.14 * 0.4 + 0.06 * 0.5 + 0.56 * 0.1
C, W, E, Y = "compaction", "waterlogging", "erosion", "yield"
EDGES = [(C, W), (C, E), (W, E), (E, Y)]
[TEMPLATE] = butfor.generate(1, forms="number", domains="farming")


def item(name="one", model=MODEL, query="P(erosion | do(waterlogging))", value=DOING, **more):
    parts = {
        "text": f"The story called {name}.\n\nHow likely is it?\n\nGive a number.",
        "answer": Gold(Status.EXACT, value, value, value),
        "noise": (Noise("IV", 0.5, {"what": "bystander added", "variables": ["be_near_a_road"]}),),
    }
    return replace(TEMPLATE, id=name, family=name, model=model, query=query, **parts | more)


PLANTED = {
    "seen": (EDGES, f"Answer: {SEEING:.3f}", "conditioning for doing"),
    "opposite": (EDGES, "Answer: 0.45", "the opposite event"),
    "unmoved": (EDGES, f"Answer: {ERODED:.3f}", "the intervention ignored"),
    "hearsay": (EDGES, "Answer: 0.83", "the distractor's number"),
    "linked": ([*EDGES, ("near_road", E)], "Answer: 0.123", "a bystander in the graph"),
    "turned": ([(W, C), *EDGES[1:]], f"Answer: {SEEING:.3f}", "an edge reversed in the graph"),
    "row": (EDGES, "Answer: 0.9", "one row of a table taken for all"),
    "slip": (EDGES, "0.3 * 0.9 + 0.7 * 0.4 = 0.65\nAnswer: 0.65", "a false sum"),
    "misquoted": (EDGES, "P(compaction) = 0.36\nAnswer: 0.58", "a wrong number"),
    "wild": (EDGES, "Answer: 0.013", "no known mistake fits"),
    "sound": (EDGES, "0.3 * 0.9 + 0.7 * 0.4 = 0.55\nAnswer: 0.55", None),
    "lucky sum": (EDGES, "0.3 * 0.9 = 0.21\nAnswer: 0.55", None),
    "lucky graph": (EDGES[1:], "Answer: 0.55", None),
    "harmless": (EDGES[:-1], "Answer: 0.55", None),
    "silent": (EDGES, "I would rather not say.", None),
}


def test_errors(study):
    items = [item(name) for name in PLANTED]
    save("items.jsonl", items)
    script = actor(items, lambda i, _: PLANTED[i.id][1], lambda i, _: PLANTED[i.id][0])
    tables = study("errors --data items.jsonl", script)
    found = {row["item"]: row.get("mistake") for row in results()}
    assert found == {name: mistake for name, (*_, mistake) in PLANTED.items()}
    causes = tables["Causes of the wrong answers"]
    assert {row["Cause"]: (row["Answers"], row["Share, %"]) for row in causes} == {
        "a variable missed": (1, 0.1),
        "a path misread": (1, 0.1),
        "arithmetic": (2, 0.2),
        "a distractor followed": (2, 0.2),
        "the question misread": (3, 0.3),
        "unexplained": (1, 0.1),
    }
    flaws = tables["Right answers for wrong reasons"]
    assert [(row["Checked"], row["Answers"]) for row in flaws] == [(4, 2), (4, 1), (2, 1)]


CHAIN = "P(a) = 0.2\na -> b\nP(b | a) = 0.9\nP(b | not a) = 0.3\n"
GATE = "P(a) = 0.2\nP(b) = 0.6\nc = a or b\n"
PREMISE = Noise("QP", 0.5, {"before": "P(a) = 0.2", "after": "P(a) = 0.5"})
HIDDEN = CHAIN + "latent h\nh -> a\nh -> b\n"


@pytest.mark.parametrize(
    ("story", "reply", "mistake"),
    [
        (item("a", CHAIN, "P(a | b)", 0.18 / 0.42), "0.9", "the condition and its event swapped"),
        (item("a", CHAIN, "P(a | b)", 0.18 / 0.42), "0.2", "an observation ignored"),
        (item("a", CHAIN, "P(a | b)", 0.18 / 0.42), "42.857", "a percentage without its sign"),
        (item("a", GATE, "P(c[not a] | c)", 0.6 / 0.68), "0.6", "doing for imagining"),
        (
            # With erosion -> waterlogging, forcing erosion would move waterlogging, given the rest.
            item(query="P(waterlogging | do(erosion))", value=0.38),
            f"{0.3 * 0.72 / 0.82 + 0.7 * 0.08 / 0.16:.3f}",
            "an edge reversed",
        ),
        (
            item("a", CHAIN.replace("0.2", "0.5"), "P(b)", 0.6, noise=(PREMISE,)),
            "0.42",
            "the question's premise ignored",
        ),
        (
            item(
                "a",
                CHAIN + "P(a) = 0.5",
                "P(b)",
                noise=(PREMISE,),
                answer=Gold(Status.CONTRADICTORY),
            ),
            "0.6",
            "a clashing premise believed",
        ),
        (
            item("a", HIDDEN, "P(b | do(a))", answer=Gold(Status.BOUNDED, None, 0.18, 0.98)),
            "0.9",
            "a hidden cause ignored",
        ),
        (
            item(
                query="P(erosion | do(waterlogging)) > 0.6",
                form="yes-no",
                answer=Gold(Status.EXACT, DOING, DOING, DOING, "no"),
            ),
            "0.272 / 0.38 = 0.716, which is over 0.6.\nAnswer: yes",
            "conditioning for doing",
        ),
    ],
)
def test_a_number_is_traced_to_its_mistake(study, story, reply, mistake):
    save("items.jsonl", [story])
    study("errors --data items.jsonl --method cot", reply if "\n" in reply else f"Answer: {reply}")
    assert results()[0]["mistake"] == mistake


@pytest.mark.parametrize(
    ("working", "verdicts"),
    [
        ("P(y) = 0.3*0.9 + 0.7*0.4 = 0.27 + 0.28 = 0.55.", [True, True]),
        ("- So we get 0.3 \xd7 0.9 = 0.29 (rounded)", [False]),
        (r"\[ \frac{0.216}{0.38} \approx 0.57 \] and \(0.2 \cdot 0.5 = 0.2\)", [True, False]),
        (r"$\frac{0.216}{0.38} \approx 0.61$", [False]),
        ("(0.3)(0.5) + 0.7(0.2)\n  = 0.31", [False]),
        ("**30% x 40% = 12%**, and 30 * 0.4 = 12%", [True, True]),
        ("1/3 = 0.33; 2/3 = 0.667; 1,200 * 0.5 = 600", [True, True, True]),
        ("0.79*Phi(0.35) + 0.21*0.9 = 0.694", []),
        ("q + 0.2*0.3 = 0.5, and 1 minus 0.2*0.3 = 0.94", []),
        ("0.5*0.2 = 0.4q, and P(x=1) = 0.3, and 0.1 + 0.2 <= 0.9", []),
        ("9**9**9**9 = 1/0", []),
    ],
)
def test_sums(working, verdicts):
    assert [step.holds for step in check_sums(working)] == verdicts


@pytest.mark.parametrize(
    ("working", "verdicts"),
    [
        ("P(waterlogging) = 0.24 + 0.14 = 0.38", [True]),
        ("So P(compaction=1 | waterlogging) = 0.8", [False]),
        ("P(not erosion | do(waterlogging)) = 45%", [True]),
        (f"P(erosion | do(waterlogging)) = {SEEING:.3f}", [False]),
        ("P(erosion) = 0.55", [True]),  # The question's intervention goes without saying.
        ("Case 1, compacted:\nP(waterlogging) = 0.8", [True]),
        ("P(C) = 0.9, and 2 * P(compaction) = 0.6", []),
    ],
)
def test_probabilities(working, verdicts):
    steps = check_probabilities(working, Truth(item()), {name: name for name in (C, W, E, Y)})
    assert [step.holds for step in steps] == verdicts


def extracted(variables, edges, story=None):
    listed = (each if isinstance(each, Variable) else Variable(*each) for each in variables)
    return Extracted(Sketch(tuple(listed), tuple(edges)), Truth(story or item()))


def test_names_are_matched_by_the_storys_words_and_by_meaning():
    variables = [
        ("x1", "whether the field has compacted soil"),
        ("Waterlogged",),
        ("soil_erodes",),
        ("big_harvests",),
        ("roadside", "the field is near a road"),
        ("tractor_colour", "the colour of the field's tractor"),
    ]
    assert extracted(variables, []).naming.true == {
        "x1": C,
        "Waterlogged": W,
        "soil_erodes": E,
        "big_harvests": Y,
        "roadside": "be_near_a_road",
    }


def test_edges_do_not_sway_the_match():
    graph = extracted([("compacted_soil",), ("waterlogged",)], [("waterlogged", "compacted_soil")])
    assert (graph.reversed, graph.missed, graph.scores()["edge_f1"]) == ([(C, W)], [E, Y], 0)


def test_an_opposite_is_matched_but_its_numbers_are_not_checked():
    naming = extracted([("not_waterlogged",), ("eroded",)], []).naming
    assert (naming.true["not_waterlogged"], naming.same_sense) == (W, {"eroded"})


def test_a_hidden_cause_is_known_by_its_effects():
    steps = {"model": "a -> b\na <-> b"}
    assert Extracted.from_steps(steps, Truth(item(model=HIDDEN))).scores()["exact_graph"] == 1


@pytest.mark.parametrize("edges", [[("a", "m"), ("m", "b")], [("a", "b")], [("a", "m")]])
def test_a_measure_and_its_threshold_are_one_node(edges):
    story = item(model="P(a) = 0.2\nm = 3 + 2*a + normal(0, 1)\nb = m > 4")
    assert len(true_edges(story)) == 2
    graph = extracted([(name,) for name in dict.fromkeys(sum(edges, ()))], edges, story)
    assert graph.scores()["edge_f1"] == 1
