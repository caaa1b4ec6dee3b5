import re

import pytest

import butfor
from butfor.llm.messages import Ending, Reply
from butfor.llm.stated import Form
from butfor.methods._calculator import calculate
from butfor.methods.base import stated_by_engine
from butfor.methods.cot_examples import written_examples
from tests.methods.scripts import problem, run, steps_of

NUMBER = problem(Form.NUMBER, "How likely is frost?")


def path_in(request):
    return "".join(re.findall(r"^Step \d: (\w)", request.text, re.MULTILINE))


def test_tot_keeps_a_second_path_that_wins_later():
    values = {"a": 9, "b": 8, "c": 7, "bc": 9, "bcb": 10}

    def script(request):
        path = path_in(request)
        if request.step == "value":
            return f"Step 1 is fine.\n**Score:** {values.get(path, 2)}/10"
        ends = [f". Answer: 0.{n}" if len(path) == 2 else "" for n in (1, 2, 3)]
        return "Candidate 1: a{}\n\n**Candidate 2:** b{}\nCandidate 3: c{}".format(*ends)

    result, requests = run("tot", script, NUMBER)
    assert result.steps["path"] == ["b", "c", "b. Answer: 0.2"]
    assert result.answer.value == 0.2
    assert [path_in(r) for r in requests if r.step == "propose"] == ["", "a", "b", "bc", "aa"]
    assert len(result.steps["tree"]) == 15


def test_tot_prunes_a_branch_whose_value_is_lost_and_completes_the_best():
    def script(request):
        if request.step == "value":
            return Reply("Sco", Ending.CUT_OFF) if "a" in path_in(request) else "5"
        return "1. a\n2. b\n3. c" if request.step == "propose" else "Answer: 0.7"

    result, requests = run("tot", script, NUMBER, samples=2)
    assert (path_in(requests[-1]), result.answer.value) == ("bbb", 0.7)


def test_react_is_given_the_real_observation_not_its_own():
    replies = {
        "turn 1": "Thought: sum.\nAction: Calculate[0.5 * (0.2 + 0.4); 1/4]\nObservation: 9\n"
        "Action: Finish[9]",
        "turn 2": "I wonder.",
        "turn 3": "**Action:** `Finish[[0.25, 0.3]]`",
    }
    result, requests = run("react", replies, NUMBER)
    assert requests[1].messages[-1]["content"] == "Observation: 0.3; 0.25"
    assert "Observation: 9" not in requests[1].text
    assert "no action" in requests[2].messages[-1]["content"]
    assert str(result.answer) == "0.25 to 0.3"


def test_react_stops():
    result, requests = run("react", lambda _: "Action: Calculate[1 + 1]", NUMBER)
    assert (len(requests), result.answer, len(result.steps["turns"])) == (8, None, 8)
    assert "last turn" in requests[-1].messages[-1]["content"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("30% \xd7 [1 \u2212 0.5]", "0.15"),
        ("-2^2 + sqrt(16) + max(1, 2)", "2"),
        ("normal_cdf(1.959963985)", "0.975"),
    ],
)
def test_the_calculator(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression",
    [
        *("", "x", "1/0", "9^9^9^9", "(-1)^0.5", "log(0)", "1e999", "'a' * 9", "min()", "1\0"),
        *("len([1])", "(1).real", "(" * 290 + "1" + ")" * 290, "1+" * 400 + "1"),
    ],
)
def test_the_calculator_does_nothing_else(expression):
    assert calculate(expression).startswith("error: ")


def test_reflexion_retries_with_all_its_reflections():
    replies = {
        "attempt 1": "Answer: 0.1",
        "critique 1": "It forgot the wind.\nVerdict: flawed",
        "attempt 2": "Hm.",
        "attempt 3": "Answer: 0.3",
        "critique 3": "Nothing is flawed.\n**Verdict:** Sound",
    }
    result, requests = run("reflexion", replies, NUMBER, samples=5)
    assert steps_of(requests) == list(replies)
    assert all(part in requests[3].text for part in ("forgot the wind", "stated no answer"))
    assert (result.answer.value, result.fields) == (0.3, {"attempts": 3})


def test_reflexion_ends_with_its_last_answer():
    def script(request):
        return f"Answer: 0.{request.step[-1]}" if "attempt" in request.step else "Verdict: flawed"

    result, requests = run("reflexion", script, NUMBER)
    assert (result.answer.value, len(requests)) == (0.3, 5)


def test_causal_cot_keeps_its_steps():
    working = "**Step 1.** a -> b\n\n### Step 2: marginal\nStep 6) 0.4, as in step 1"
    result, requests = run("causal-cot", {"steps": working, "answer": "0.4"}, NUMBER)
    assert result.steps["causal graph"] == "a -> b"
    assert list(result.steps) == ["causal graph", "query type", "calculation"]
    assert (result.answer.value, requests[1].messages[1]["content"]) == (0.4, working)


@pytest.mark.parametrize("entry", [each for each in written_examples() if "model" in each])
def test_the_worked_examples_are_right(entry):
    answer = butfor.solve(entry["model"], entry["query"])
    assert str(stated_by_engine(answer, Form(entry["forms"][0]))) == entry["answer"]


@pytest.mark.parametrize("form", Form)
def test_examples_have_the_form_of_the_question(form):
    asked = problem(form, options=tuple("xyz") if "choice" in form else ())
    _, [request] = run("cot-examples", {"answer": ""}, asked)
    replies = [message["content"] for message in request.messages[1::2]]
    assert replies
    assert all(asked.find_answer(reply.splitlines()[-1]) for reply in replies)
    assert "0.63 to 0.93" not in request.text


def trial(first, intervened, restored):
    change = {
        "change": "No frost.",
        "problem": "It was mild. How likely?",
        "undo": "Suppose frost.",
    }
    answers = {"answer": first, "intervened": intervened, "restored": restored}
    return {"intervene": change} | {step: f"Answer: {each}" for step, each in answers.items()}


@pytest.mark.parametrize(
    ("answers", "consistent", "responsive"),
    [
        ((0.333, 0.1, "1/3"), 1, 1),
        ((0.333, 0.333, 0.333), 1, 0),
        ((0.333, 0.1, 0.1), 0, 1),
        ((0.333, "undetermined", ""), None, 1),
    ],
)
def test_dcc_scores_without_changing_the_answer(answers, consistent, responsive):
    result, requests = run("dcc", trial(*answers), NUMBER)
    assert result.answer.value == 0.333
    assert result.fields == {"consistent": consistent, "responsive": responsive}
    assert "Suppose frost." in requests[-1].text
    assert NUMBER.context not in requests[-1].text


@pytest.mark.parametrize(
    ("trials", "answer", "samples"),
    [
        ([(0.1, 0.5, 0.9), (0.2, 0.2, 0.2), (0.3, 0.5, 0.3), (0.4, 0.5, 0.4)], 0.3, 3),
        ([(0.1, 0.5, 0.9), (0.2, 0.2, 0.2), (0.1, 0.5, 0.9), ("", 0, 0)], 0.2, 4),
        ([(0.1, 0.5, 0.9), (0.2, 0.5, 0.9), (0.3, 0.5, 0.9), (0.2, 0.5, 0.9)], 0.2, 4),
    ],
)
def test_the_filter_resamples(trials, answer, samples):
    result, requests = run("dcc-filter", lambda r: trial(*trials[r.sample])[r.step], NUMBER)
    assert (result.answer.value, result.fields["samples"]) == (answer, samples)
    assert all(bool(request.temperature) == bool(request.sample) for request in requests)
