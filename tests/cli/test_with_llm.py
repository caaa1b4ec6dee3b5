import json
import re

import pytest

import butfor
from butfor.cli import main
from butfor.evaluate.question import Question
from butfor.evaluate.runner import evaluate
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.base import Method, Result
from butfor.methods.registry import find_method, method_names
from butfor.model.answer import Answer, Status
from butfor.model.item import read_items
from butfor.workflows.asking import Asking, ask_llm
from butfor.workflows.posing import pose
from tests.llm.mock_server import MockServer, completion, failure

FACTS = "It rains on 30% of days. The lawn is wet on 90% of rainy days and on 20% of dry ones."
STORY = f"{FACTS} How likely is a wet lawn?"
MODEL = "rain -> wet\nP(rain) = 0.3\nP(wet | rain) = 0.9\nP(wet | not rain) = 0.2"
READING = f"{MODEL}\nquery: P(wet)"


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs butfor, against a server if there is a `script`, and gives its status and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BUTFOR_DEBUG", "1")

    def command(*arguments, script=None):
        with MockServer(script) as server, pytest.raises(SystemExit) as exited:
            llm = ("--llm", "openai:mock", "--base-url", server.url) if script else ()
            main([*arguments, *llm])
        return exited.value.code, *capsys.readouterr()

    return command


def test_ask_shows_the_sources_and_saves_a_model_that_solves(command):
    status, out, _ = command("ask", STORY, "--save", "lawn.causal", script=lambda _: READING)
    assert (status, out.split("\n")[0]) == (0, "P(wet) = 0.41  (exact)")
    assert '"It rains on 30% of days."\n      P(rain) = 0.3' in out
    assert butfor.solve(butfor.load("lawn.causal"), "P(wet)").value == pytest.approx(0.41)


def test_an_unread_story_shows_what_was_understood_and_three_ways_on(command):
    status, out, _ = command("ask", STORY, script=lambda _: READING.replace("P(rain) = 0.3\n", ""))
    assert status == 1
    assert 'Not understood\n  "It rains on 30% of days."' in out
    assert all(part in out for part in ("P(wet | rain) = 0.9", "Reword", "--save", "--llm"))


def test_a_choice_is_shown(command):
    story = f"{FACTS} Which is likelier?\n(A) rain\n(B) a wet lawn"
    reply = f'{MODEL}\noption "rain": P(rain)\noption "a wet lawn": P(wet)'
    assert command("ask", story, script=lambda _: reply)[1].startswith("Choice: a wet lawn\n")
    fields = json.loads(command("ask", story, "--json", script=lambda _: reply)[1])
    assert fields["choice"] == "a wet lawn"
    assert [each["query"] for each in fields["reading"]["choices"]] == ["P(rain)", "P(wet)"]


def test_a_bad_key_is_unfinished(command):
    status, out, _ = command("ask", STORY, "--json", script=lambda _: failure(401))
    assert (status, json.loads(out)["status"]) == (1, "unread")
    assert "key" in json.loads(out)["reason"]


def answer_batch(folder, script):
    rows = map(json.loads, (folder / "batch" / "big-requests.jsonl").read_text().splitlines())
    with (folder / "batch" / "output.jsonl").open("a") as output:
        for row in rows:
            body = {
                "choices": [{"message": {"content": script(row["body"])}, "finish_reason": "stop"}]
            }
            print(
                json.dumps({"custom_id": row["custom_id"], "response": {"body": body}}), file=output
            )


def test_a_batch_takes_a_round_for_each_repair(command, tmp_path):
    arguments = ("ask", STORY, "--llm", "batch:big", "--out", "kept")
    for reply in ("rain -> wet -> rain", READING):
        status, out, _ = command(*arguments)
        assert (status, "big-requests.jsonl" in out, "Reword" in out) == (1, True, False)
        answer_batch(tmp_path / "kept", lambda _, reply=reply: reply)
    assert command(*arguments)[1].startswith("P(wet) = 0.41")


@pytest.mark.parametrize(
    ("question", "reply", "field", "value", "shown"),
    [
        ("How likely is a wet lawn?", "45%", "value", 0.45, "0.45"),
        ("How likely is a wet lawn?", "0.2 to 0.6", "high", 0.6, "0.2 to 0.6"),
        ("Does rain wet it?", "no", "verdict", "no", "no"),
        ("Which is likelier? (A) rain (B) wetness", "B", "choice", "wetness", "wetness"),
        ("Why is it wet?", "the rain", "choice", "the rain", "the rain"),
    ],
)
def test_an_llms_own_answer_is_marked_unchecked(command, question, reply, field, value, shown):
    arguments = ("ask", f"{FACTS} {question}", "--method", "cot")

    def script(_):
        return f"Let me see.\nAnswer: {reply}"

    status, out, _ = command(*arguments, script=script)
    assert (status, out.split("\n")[0]) == (0, f"The llm says: {shown}  (unchecked)")
    assert "Let me see." in out
    fields = json.loads(command(*arguments, "--json", script=script)[1])
    assert (fields["status"], fields[field], fields["reading"]) == ("unchecked", value, None)


def test_a_methods_explanation_ends_its_working():
    def solve(problem, options):
        return Result(StatedAnswer.verdict(True), {"explanation": "By rule 1."})

    answer = ask_llm(f"{FACTS} Is it wet?", Asking(None, Method(solve, 0, "ruling")))
    assert answer.steps == ("[explanation] By rule 1.",)


@pytest.mark.parametrize("name", [name for name in method_names() if name != "builtin"])
def test_every_method_ends_in_an_answer(command, name, monkeypatch, tmp_path):
    monkeypatch.setenv("BUTFOR_CACHE", str(tmp_path))
    arguments = ("ask", f"{FACTS} Did the rain cause it?", "--method", name, "--json")
    status, out, err = command(*arguments, script=lambda _: "Answer: yes")
    if find_method(name).prepare and status == 2:
        assert "--knowledge" in err
    else:
        fields = json.loads(out)
        assert (status, fields["verdict"]) == (0, "yes") or (status == 1 and fields["reason"])


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("If it is dry, what is the chance of a wet lawn?", Form.NUMBER),
        ("Find the probability of rain.", Form.NUMBER),
        ("By how much does rain matter?", Form.NUMBER),
        ("Is the chance of rain above 20%?", Form.YES_NO),
        ("Had it been dry, would the lawn, as it stands, be wet?", Form.YES_NO),
        ("When it is dry, is the lawn wet?", Form.YES_NO),
        ("If it is wet, is dry, or is both, what caused it?", Form.TEXT),
        ("Which?\nA. rain\nB. dew", Form.CHOICE),
    ],
)
def test_the_form_of_answer_follows_the_question(question, form):
    problem = pose(f"{FACTS} {question}")
    assert (problem.form, problem.context) == (form, FACTS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ask", STORY, "--method", "cot"), "needs an llm"),
        (("ask", STORY, "--samples", "3"), "needs an llm"),
        (("ask", STORY, "--llm", "batch:x", "--method", "cott"), "did you mean 'cot'"),
        (("ask", STORY, "--llm", "batch:x", "--method", "cot", "--save", "m.causal"), "no model"),
        (("generate", "-o", "x.jsonl", "--paraphrase"), "needs one llm"),
        (("generate", "-o", "x.jsonl", "--llm", "batch:x"), "add --paraphrase"),
        (("generate", "-o", "-", "--paraphrase", "--llm", "batch:x"), "must be a name"),
    ],
)
def test_flags_that_do_not_go_together(command, arguments, message):
    status, _, err = command(*arguments)
    assert (status, message in err) == (2, True)


def notation_of(item):
    options = zip(item.options, item.option_queries, strict=True)
    asked = [f'option "{option}": {query}' for option, query in options]
    return "\n".join([item.model, *(asked or [f"query: {item.query}"])])


def test_solve_is_right_on_generated_items_when_the_reading_is(tmp_path):
    items = [
        item
        for seed, form in enumerate(("number", "yes-no", "choice"))
        for item in butfor.generate(12, seed, forms=form, noise="IV,PM,CI", nodes="3-4")
    ]
    readings = {f"Story: {item.text}": notation_of(item) for item in items}
    llm = ScriptedLlm(lambda request: readings[request.messages[1]["content"]])
    questions = [Question.from_item(item) for item in items]
    rows = evaluate(questions, tmp_path, llms=[llm], methods=[find_method("solve")]).run.results()
    assert [(row["outcome"], row["calls"]) for row in rows] == [("right", 1)] * len(items)


GENERATE = ("generate", "-n", "5", "--forms", "number", "--types", "binary", "-o", "items.jsonl")


@pytest.fixture
def rewriter(monkeypatch):
    """Five items, and an llm that rewords the first well and each of the others badly."""
    monkeypatch.setattr("butfor.workflows.paraphrase.answer_story", lambda _: Answer(Status.UNREAD))
    items = list(butfor.generate(5, forms="number", types="binary"))

    def script(body):
        asked = body["messages"][1]["content"]
        [at] = [at for at, item in enumerate(items) if item.text.split("\n\n")[0] in asked]
        story, item = items[at].text.split("\n\n")[0], items[at]
        if "You reword" in body["messages"][0]["content"]:
            changed = {1: story, 2: f"{story} Some 12.3% are new."}
            return changed.get(at, f"Here is the story:\nListen well.\n\n{story}")
        mirrored = f"{item.model}\nquery: {item.query} - {item.query}"
        return {3: mirrored, 4: "I cannot."}.get(at, notation_of(item))

    return items, script


def test_only_a_rewording_that_reads_back_is_kept(command, rewriter, tmp_path):
    items, script = rewriter
    status, _, err = command(*GENERATE, "--paraphrase", script=script)
    rows = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text().splitlines()]
    assert (status, [row["model_written"] for row in rows]) == (0, [True] + [False] * 4)
    assert rows[0]["text"] == f"Listen well.\n{items[0].text}"
    assert rows[0]["paraphrase"]["original"] == items[0].text
    assert list(read_items("items.jsonl"))[1:] == items[1:]
    reasons = ["not reworded", "numbers changed", "another answer", "not read back"]
    assert [row["paraphrase"]["rejected"] for row in rows[1:]] == reasons
    assert all(f"{reason} 1" in err for reason in reasons)


def test_rewording_resumes(command, rewriter, tmp_path):
    _, script = rewriter
    asked = []

    def counted(body):
        asked.append(json.dumps(body))
        return completion(script(body))

    with MockServer(counted) as server:
        arguments = (*GENERATE, "--paraphrase", "--llm", "openai:m", "--base-url", server.url)
        status, _, err = command(*arguments, "--token-budget", "1", "--concurrency", "1")
        assert (status, (tmp_path / "items.jsonl").exists()) == (1, False)
        assert asked and re.search("Not finished.*budget", err)
        assert command(*arguments)[0] == 0
    assert len(asked) == len(set(asked))
