"""What holds for every method that asks an llm."""

import json
import pickle
from random import Random

import pytest

from butfor.llm.messages import Ending, Reply
from butfor.llm.stated import Form
from butfor.methods.registry import find_method, method_names
from tests.methods.scripts import problem, run

NAMES = [name for name in method_names() if find_method(name).needs_llm]
SCRAPS = [
    *("", "{}", "[]", "Answer: yes", "Answer: 0.4", "Answer:", "Score: 99", "Score: 3", "$x"),
    *("Action: Calculate[1/0]", "Action: Finish[", "Verdict: flawed", "Candidate 1:", "Step 3"),
    '{"variables": [{"name": "a"}, {"name": "A"}, {"name": "b", "value": null}]}',
    '{"pairs": [{"pair": ["a", "a"], "direction": "->", "confidence": 90}]}',
    '{"edges": [{"cause": "a", "effect": "a"}]}',
    '{"events": [], "outcome": "x"}',
    '{"change": "", "problem": "p", "undo": "u"}',
]


@pytest.fixture(scope="module")
def knowledge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("knowledge")
    (folder / "facts.txt").write_text("Frost kills vines.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BUTFOR_CACHE", str(folder / "cache"))
        yield str(folder / "facts.txt")


@pytest.mark.parametrize("name", NAMES)
def test_a_useless_reply_is_unparsed(name, knowledge):
    result, requests = run(name, lambda _: "Lovely weather.", knowledge=knowledge)
    assert requests
    assert result.answer is None
    assert result.failure is None or result.failure.outcome == "unparsed"


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("ending", [Ending.CUT_OFF, Ending.REFUSED])
def test_an_incomplete_reply_keeps_its_outcome(name, ending, knowledge):
    result, _ = run(name, lambda _: Reply("Answer: yes", ending), knowledge=knowledge)
    assert (result.answer, result.failure.outcome) == (None, ending.value)


@pytest.mark.parametrize("name", NAMES)
def test_no_replies_break_a_method_or_take_it_past_its_calls(name, knowledge):
    random = Random(0)
    for form in [*Form] * 3:
        asked = problem(form, options=("x", "y") if form in (Form.CHOICE, Form.CHOICES) else ())
        result, _ = run(
            name, lambda _: "\n".join(random.sample(SCRAPS, 9)), asked, knowledge=knowledge
        )
        assert result.failure is None or result.failure.outcome == "unparsed", result.failure
        assert json.loads(json.dumps(result.steps)).keys() == result.steps.keys()


@pytest.mark.parametrize("name", NAMES)
def test_a_method_can_be_sent_to_another_process(name):
    assert pickle.loads(pickle.dumps(find_method(name))).name == name
