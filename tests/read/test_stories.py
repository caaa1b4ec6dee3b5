import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

import butfor
from benchmarks.story_sets import SETS
from butfor.model.notation import write_query
from butfor.read.sentences import split_sentences

ROOT = Path(__file__).parents[2]
WORKED = [json.loads(line) for line in (ROOT / "tests/cases/worked.jsonl").open(encoding="utf-8")]
ORCHARD = (ROOT / "examples/orchard.txt").read_text("utf-8")
KILNS = (
    "Damp affects cracking. 20% of pots are damp. Damp pots crack 60% of the time. "
    "Pots that are not damp crack 10% of the time. "
)


@pytest.mark.parametrize("case", WORKED, ids=lambda case: case["id"])
def test_worked_cases_from_their_text(case):
    answer = butfor.ask(case["text"])
    assert (answer.status, answer.verdict) == (case["status"], case["verdict"])
    assert (answer.low, answer.high) == pytest.approx((case["low"], case["high"]))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What is the probability that a pot cracks?", 0.2 * 0.6 + 0.8 * 0.1),
        ("Given that a pot cracks, what is the probability that it is damp?", 0.12 / 0.2),
        ("One pot has cracked. How likely is it that it is not damp?", 0.08 / 0.2),
        ("If we make every pot crack, what is the probability that a pot is damp?", 0.2),
        ("What is the average effect of damp on cracking?", 0.5),
        ("What share of pots are damp and do not crack?", 0.2 * 0.4),
    ],
)
def test_questions_on_one_story(question, value):
    assert butfor.ask(KILNS + question).value == pytest.approx(value)


def test_the_order_of_sentences_does_not_matter():
    sentences = [sentence.text for sentence in split_sentences(ORCHARD)]
    rng = random.Random(0)
    for _ in range(6):
        rng.shuffle(sentences)
        assert butfor.ask(" ".join(sentences)).value == pytest.approx(0.3 * 0.5 + 0.7 * 0.95)


def test_every_statement_has_its_sentence_and_the_reading_solves_alike():
    answer = butfor.ask(ORCHARD)
    reading = answer.reading
    assert {source.statement for source in reading.sources} == set(reading.model.statements)
    assert all(ORCHARD[s.span.start : s.span.end] == s.span.text for s in reading.sources)
    (belief,) = reading.set_aside
    assert "neighbours" in belief.span.text
    assert "belief" in belief.reason
    assert butfor.solve(str(reading.model), write_query(reading.query)).value == answer.value


def test_an_edge_that_was_not_stated_is_an_assumption():
    question = "If we make every pot damp, what is the probability that a pot cracks?"
    assert not butfor.ask(KILNS + question).assumptions
    (assumption,) = butfor.ask(KILNS.removeprefix("Damp affects cracking. ") + question).assumptions
    assert "damp -> crack" in assumption


def test_a_real_contradiction_is_not_read_away():
    answer = butfor.ask(KILNS + "Damp pots crack 30% of the time. What share of pots crack?")
    assert answer.status == "contradictory"
    assert {statement.number.value for statement in answer.clash} == {0.6, 0.3}


def test_a_bare_cause_is_no_certainty():
    answer = butfor.ask("Damp causes cracking. 20% of pots are damp. What share of pots crack?")
    assert answer.value is None


def test_a_chance_in_words_does_not_pass_for_a_missing_number():
    story = KILNS.replace("Damp pots crack 60% of the time", "Most damp pots crack")
    answer = butfor.ask(story + "What share of pots crack?")
    assert answer.status == "unread"
    assert "Most damp pots" in answer.reason


def test_rules_and_what_would_have_happened():
    story = (
        "The bell rings exactly when the door opens or the timer ends. "
        "The door opened and the timer did not end. "
    )
    assert (
        butfor.ask(story + "Would the bell have rung if the door had not opened?").verdict == "no"
    )


def test_reading_imports_no_torch():
    code = f"import butfor, sys; butfor.ask({ORCHARD!r}); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "least"), [("cladder", 0.93), ("blind", 0.95), ("counterbench", 0.9)]
)
def test_a_sample_of_each_public_set(name, least):
    stories = [story for story in SETS[name]() if not story.is_held_out]
    sample = random.Random(0).sample(stories, min(len(stories), 80))
    right = sum(story.outcome(butfor.ask(story.text)) == "right" for story in sample)
    assert right >= least * len(sample)


def test_silence_is_not_independence():
    story = "20% of pots are damp. 30% of pots are blue. "
    question = "What share of pots are damp and blue?"
    assert butfor.ask(story + question).status == "unread"
    said = "Being damp and being blue are independent. "
    assert butfor.ask(story + said + question).value == pytest.approx(0.06)


def test_compounds_that_differ_in_one_part_are_opposite_states():
    story = (
        "40% of posts are part-time. Part-time posts are filled 90% of the time. "
        "Full-time posts are filled 50% of the time. What share of posts are filled?"
    )
    assert butfor.ask(story).value == pytest.approx(0.4 * 0.9 + 0.6 * 0.5)
