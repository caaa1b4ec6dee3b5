import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import butfor
from butfor.errors import InputError
from butfor.evaluate.derivation import derive
from butfor.evaluate.question import Question
from butfor.evaluate.run import Run
from butfor.evaluate.runner import evaluate
from butfor.evaluate.settings import Settings
from butfor.llm.conversation import say
from butfor.llm.messages import Ending, Reply
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.settings import Limits
from butfor.llm.stated import Form, StatedAnswer
from butfor.methods.base import Method, Options, Result
from butfor.methods.registry import find_method, method_names

DIRECT, YES = find_method("direct"), StatedAnswer.verdict(True)
FORMAT_1 = Path(__file__).with_name("run-format-1")


@pytest.fixture(scope="module")
def generated():
    return [Question.from_item(item) for item in butfor.generate(96, nodes="3-4", noise="all")]


def questions(count):
    return [Question(str(n), f"Is it {n}?", Form.YES_NO, YES, f"Story {n}.") for n in range(count)]


def results(folder, asked, script, method=DIRECT, **settings):
    llms = [script if isinstance(script, ScriptedLlm) else ScriptedLlm(script)]
    return evaluate(asked, folder, llms, [method], Settings(**settings)).run.results()


def test_a_problem_is_its_item_letter_for_letter_and_survives_the_run(generated):
    for question in generated:
        assert question.problem().text == question.item.text
        assert Question.from_row(question.to_row()) == replace(question, item=None)


def test_an_llm_that_knows_the_items_is_right_by_the_stated_gold_alone(generated, tmp_path):
    def knowing(request):
        item = next(each.item for each in generated if each.item.text in request.text)
        gold = item.answer
        if gold.status == "contradictory":
            return "These facts are contradictory."
        if item.form == "number":
            return f"{gold.value:.3f}" if gold.value is not None else f"[{gold.low}, {gold.high}]"
        return gold.choice or gold.verdict or "undetermined"

    rows = results(tmp_path, generated, knowing)
    assert {row["outcome"] for row in rows} == {"right"}
    assert len({row["gold_kind"] for row in rows}) >= 6
    missed = [row for row in results(tmp_path, generated, "", gold="clean") if not row["correct"]]
    assert missed and all(row["answer_changed"] for row in missed)


def test_each_outcome_keeps_its_row(tmp_path):
    endings = (Ending.CUT_OFF, Ending.REFUSED, Ending.FAILED)
    replies = iter(["Yes", "No", "Not sure", *(Reply("Answer: yes", each) for each in endings)])
    rows = results(tmp_path, questions(6), lambda request: next(replies))
    assert [row["outcome"] for row in rows] == ["right", "wrong", "unparsed", *endings]
    assert [row["correct"] for row in rows] == [1, 0, 0, 0, 0, 0]


def test_a_method_sees_no_more_than_it_may_and_its_steps_are_kept(tmp_path):
    def solve(problem, options):
        yield from say(problem.text, "look")
        return Result(YES, {"seen": dict(problem.annotations)}, {"correct": 7, "rule": 3})

    asked = [replace(questions(1)[0], annotations={"model": "a -> b"}, metadata={"llm": "theirs"})]
    for oracle in (False, True):
        method = Method(solve, 1, "mine", oracle)
        [row] = results(tmp_path, asked, "Hm", method, options=Options(no_context=True))
        [transcript] = Run(tmp_path).transcripts().values()
        assert bool(transcript.steps["seen"]) == oracle
    [exchange] = transcript.exchanges
    assert (exchange.request.step, exchange.reply.text) == ("look", "Hm")
    assert exchange.request.text.startswith("Is it 0?")
    assert [row[name] for name in ("correct", "method_correct", "item_llm")] == [1, 7, "theirs"]


def test_a_method_that_breaks_or_never_stops_fails_that_row_alone(tmp_path, monkeypatch):
    def solve(problem, options):
        while "1" in problem.question:
            yield from say("Again")
        return Result(StatedAnswer.verdict(1 / ("0" not in problem.question)))

    monkeypatch.delenv("BUTFOR_DEBUG", raising=False)
    rows = results(tmp_path, questions(3), "", Method(solve, 3, "mine"))
    assert [(r["outcome"], r["calls"]) for r in rows] == [
        ("failed", 0),
        ("failed", 3),
        ("right", 0),
    ]


def test_repeats_are_separate_samples(tmp_path):
    replies = iter(["Yes", "No", "Yes"])
    rows = results(tmp_path, questions(1), lambda request: next(replies), repeats=3)
    assert [(row["repeat"], row["correct"]) for row in rows] == [(0, 1), (1, 0), (2, 1)]


def test_shots_never_come_from_the_family_that_is_asked(tmp_path):
    asked = [replace(each, family=str(int(each.id) // 2)) for each in questions(6)]
    results(tmp_path, asked, llm := ScriptedLlm("Yes"), shots=2)
    for request in llm.requests:
        assert [message["content"] for message in request.messages[1::2]] == ["Answer: yes"] * 2
        assert {int(message["content"][6]) // 2 for message in request.messages[::2]} == {0, 1, 2}
    with pytest.raises(InputError, match="--examples"):
        results(tmp_path, asked, "Yes", shots=3)


def test_shots_show_the_gold_that_is_scored(tmp_path):
    asked = [replace(each, clean_gold=StatedAnswer.verdict(False)) for each in questions(2)]
    results(tmp_path, asked, llm := ScriptedLlm("No"), shots=1, gold="clean")
    assert [request.messages[1]["content"] for request in llm.requests] == ["Answer: no"] * 2


def test_shots_show_their_working_to_cot_alone(tmp_path):
    items = butfor.generate(2, nodes=3, types="binary", forms="number", tasks="observational")
    asked, llm = list(map(Question.from_item, items)), ScriptedLlm("0.5")
    evaluate(asked, tmp_path, [llm], [DIRECT, find_method("cot")], Settings(shots=1))
    direct, _, cot, _ = (request.messages[1]["content"] for request in llm.requests)
    assert direct == f"Answer: {round(asked[1].gold.value, 3)}"
    assert cot == f"{derive(asked[1])}\n{direct}"


def test_a_dry_run_counts_what_is_lacking_and_writes_nothing(tmp_path):
    def twice(problem, options):
        yield from say((yield from say(problem.text)))

    results(tmp_path, questions(2), "Yes")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    llm, methods = ScriptedLlm("Yes"), [DIRECT, Method(twice, 2, "twice")]
    summary = evaluate(questions(5), tmp_path, [llm], methods, limits=Limits(dry_run=True))
    assert (summary.reused, summary.needed, summary.most_needed) == (2, 8, 13)
    assert not llm.requests and before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_a_method_with_no_llm_goes_on_from_where_it_was_stopped(tmp_path):
    solved = []

    def solve(problem, options):
        solved.append(problem.question)
        if len(solved) == 10:
            raise KeyboardInterrupt
        return Result(StatedAnswer.verdict("1" in problem.question), {"read": problem.context})

    def finish(folder, asked):
        evaluate(asked, tmp_path / folder, [], [Method(solve, 0, "mine")])
        return {path.name: path.read_bytes() for path in (tmp_path / folder).iterdir()}

    with pytest.raises(KeyboardInterrupt):
        finish("stopped", questions(12))
    changed = [replace(questions(1)[0], question="Is it 1 now?"), *questions(12)[1:]]
    resumed = finish("stopped", changed)
    assert solved[10:] == ["Is it 1 now?", *(f"Is it {n}?" for n in range(8, 12))]
    assert resumed == finish("whole", changed) and "unfinished.jsonl" not in resumed


def test_files_that_are_not_a_run_are_left_alone(tmp_path):
    (tmp_path / "results.jsonl").write_text("mine")
    with pytest.raises(InputError, match="not a run"):
        results(tmp_path, questions(1), "Yes")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_run_of_format_1_is_read_and_resumed(tmp_path):
    run = Run(shutil.copytree(FORMAT_1, tmp_path / "run"))
    [row], [transcript] = run.results(), run.transcripts().values()
    assert (row["outcome"], transcript.exchanges[0].reply.text) == ("right", "Yes")
    assert list(run.questions().values()) == questions(1)
    assert results(run.folder, questions(1), "No") == [row]


def test_methods_are_found_by_their_files():
    assert {"builtin", "cot", "direct"} <= set(method_names()) - {"base", "registry"}
    with pytest.raises(InputError, match="did you mean 'direct'"):
        find_method("direkt")
