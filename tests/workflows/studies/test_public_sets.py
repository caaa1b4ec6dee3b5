"""The studies on published sets, here in files of our own with the same layouts."""

import json
import re
from pathlib import Path

import pytest

from butfor.methods.judging.setting import FACTORS
from tests.workflows.studies.actors import column, save

ACCURACY, PAPER = "Accuracy, %", "Paper's, %"


def number_in(request):
    return int(re.search(r"[Tt]ank (\d+)", request.text)[1])


def save_older_and_fresh():
    """The first option is right, and in set M the second too."""
    options = ("a crack", "a dent", "paint", "a label")
    copa = (
        {"id": str(n), "asks-for": "cause", "context": f"Tank {n} is empty.", "answer": 0}
        | {"choice_0": f"Tank {n} cracked.", "choice_1": "It was painted."}
        for n in range(8)
    )
    Path("copa.json").write_text(json.dumps(list(copa)))
    for letter, answer in (("H", 1), ("M", [1, 2])):
        rows = (
            {
                "id": n,
                "context": f"News: vessel {n} is empty.",
                "question": f"Why did tank {n} drain?",
            }
            | {f"choice_{at}": text for at, text in enumerate(options, 1)}
            | {"answer": answer}
            for n in range(8)
        )
        Path(f"CausalProbe-{letter}.json").write_text(json.dumps(list(rows)))


def test_freshness(study):
    save_older_and_fresh()

    def script(request):
        n, told = number_in(request), "is empty" in request.text
        if "One or more" in request.text:
            return "Answer: " + ("A, B" if told and n < 4 else "A" if n < 6 else "C")
        knows = (6 if told else 4) if "plausible" in request.text else (5 if told else 2)
        return "Answer: A" if n < knows else "Answer: B"

    files = "--data copa.json --data CausalProbe-H.json --data CausalProbe-M.json"
    tables = study(f"freshness {files}", script)
    plain, corrected = (
        tables["Accuracy with and without context"],
        tables["Accuracy corrected for chance"],
    )
    assert [row[ACCURACY] for row in plain] == [6 / 8, 4 / 8, 5 / 8, 2 / 8, 4 / 8, 0]
    assert [row["Change, points"] for row in plain] == [None, -2 / 8, None, -3 / 8, None, -4 / 8]
    assert [row[PAPER] for row in plain] == [0.948, None, 0.671, None, None, None]
    assert [row["Corrected, %"] for row in corrected] == pytest.approx(
        [0.5, 0, 0.5, 0, 13 / 28, -1 / 14]
    )
    gaps = column(corrected, "Against the first set, points", Set="CausalProbe-H")
    assert gaps == {"with context": 0, "without context": 0}
    assert [row["Partial, %"] for row in tables["Partial scores"]] == [6 / 8, 6 / 8]


def test_g2(study, command):
    save_older_and_fresh()
    Path("facts.txt").write_text("A crack lets water out.\n")

    def script(request):
        helped = 3 * ("lets water out" in request.text) + ("most probable causal" in request.text)
        return "Answer: A" if number_in(request) < 2 + helped else "Answer: B"

    table = study("g2 --data copa.json --knowledge facts.txt", script)["G2-Reasoner and its halves"]
    eighths = {"direct": 2, "cot": 2, "goal": 3, "rag": 5, "g2": 6}
    assert column(table, ACCURACY) == {method: count / 8 for method, count in eighths.items()}
    assert column(table, PAPER) == dict.fromkeys(eighths) | {"direct": 0.948, "g2": 0.953}

    status, out, errors = command("g2 --data copa.json -n 3", script)
    assert status == 0
    assert "rag and g2, which need a knowledge base" in errors
    assert "e-CARE, CausalProbe-E, CausalProbe-H. Add --data ecare" in out


STORIES = (
    "A forklift struck tank {n} in the yard, and it burst.",
    "Frost came overnight; by morning the seam of tank {n} had split.",
    "Someone left the valve open. Pressure rose in tank {n} until its lid blew off.",
    "Rust ate through the base over many wet years, so tank {n} finally gave way.",
)


def test_hcr(study):
    """Events 0 and 1 are sufficient and necessary, and so causes. The llm misjudges event 1."""

    def factors(is_cause):
        return {name: is_cause and name in FACTORS[:3] for name in FACTORS}

    def annotated(n, story):
        events = {
            "focal_causal_events": {"Ola drives carelessly": {"order": 0, **factors(n < 2)}},
            "other_causal_events": {"Snow falls in the mountains": {"order": 0, **factors(False)}},
        }
        return {
            "story": story.format(n=n),
            "question": "Did Ola cause the leak?",
            "reasoning": {"causal_events": events, "outcome_event": {"The water leaks out": {}}},
            "answer": "Yes" if n < 2 else "No",
        }

    save("bench.json", (annotated(n, story) for n, story in enumerate(STORIES)))
    asked = (
        "Ola emptied tank 9 for a bet. Did Ola intentionally waste water?\nOptions:\n- Yes\n- No"
    )
    Path("bbh.json").write_text(json.dumps({"examples": [{"input": asked, "target": "Yes"}]}))

    def script(request):
        n = number_in(request)
        if request.step == "setting":
            event = {"description": "Ola drives carelessly", "order": 0, "focal": True}
            return json.dumps({"events": [event], "outcome": "The water leaks out"})
        if request.step == "factors":
            return json.dumps({"factors": [{"event": 1, **factors(n == 0)}]})
        analysed = "Here is an analysis" in request.text and "sufficient" not in request.text
        return "Answer: yes" if n == 9 or (analysed and n == 3) else "Answer: no"

    tables = study("hcr --data bench.json --data bbh.json", script)
    table = tables["HCR-Reasoner and its ablations"]
    assert column(table, ACCURACY, Set="HCR-Bench") == {
        "direct": 0.5,
        "cot": 0.5,
        "hcr-fo": 0.25,
        "hcr-ft": 0.5,
        "hcr": 0.75,
        "hcr-exact": 0,
        "hcr-oracle": 1,
    }
    assert column(table, PAPER, Set="HCR-Bench")["hcr"] == 0.7182
    apart = tables["Cause and intention questions apart"]
    intended = column(apart, ACCURACY, **{"Asks about": "intention"})
    assert list(intended.values()) == [1] * 6

    [events] = [row for row in tables["Events found, %"] if row["Method"] == "hcr"]
    assert (events["Causal events (CE)"], events["Outcomes (OE)"]) == (0.5, 1)
    assert events["Paper's CE"] == 0.9591
    agreement = tables["Factors that agree with the annotation, %"]
    assert [(r["Sufficient"], r["Intended"]) for r in agreement if r["Method"] == "hcr"] == [
        (0.75, 1)
    ]
    effects = {(r["Method"], r["Factor"]): r for r in tables["Each factor's effect on the verdict"]}
    assert effects["hcr", "Necessary"]["On its yes, points"] == 1
    assert effects["hcr", "Necessary"]["On the gold's yes, points"] == pytest.approx(1 - 1 / 3)
    assert effects["hcr", "Intended"]["On its yes, points"] is None


def test_sets_that_are_missing_or_unfit(command):
    save_older_and_fresh()
    status, _, errors = command("freshness", "Answer: A")
    assert status == 2
    assert "the set copa is missing" in errors
    assert "--data FILE" in errors
    status, _, errors = command("hcr --data copa.json", "Answer: A")
    assert (status, "yes or no, and COPA has others" in errors) == (2, True)
