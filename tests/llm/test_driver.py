import json
import threading
from dataclasses import dataclass

import pytest

from butfor.errors import InputError
from butfor.llm import batch
from butfor.llm.backend import open_llm
from butfor.llm.conversation import caught, say, together
from butfor.llm.driver import Driver, Unfinished
from butfor.llm.messages import Ending, Reply, Request, Unusable, user
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.settings import Limits, LlmSettings
from butfor.llm.store import ReplyStore
from butfor.llm.structured import find_json, say_json
from tests.llm.mock_server import completion, failure, prompt_of


def doubling():
    return ScriptedLlm(lambda request: request.text * 2)


def chain(text, steps):
    for _ in range(steps):
        text = yield from say(text)
    return text


def test_conversations_of_any_length_run_side_by_side():
    talks = [chain("a", 2), chain("b", 0), together([chain("c", 1), chain("d", 2)]), together([])]
    assert Driver(doubling()).gather(talks) == ["aaaa", "b", ["cc", "dddd"], []]


def test_equal_requests_share_a_call_unless_they_are_other_samples():
    def ask():
        return (yield [Request([user("a")], sample=number) for number in (0, 0, 1)])

    driver = Driver(doubling())
    assert [len(replies) for replies in driver.gather([ask(), ask()])] == [3, 3]
    assert driver.calls == 2
    list(driver.run([ask()], repeat=1))
    assert driver.calls == 4


def test_an_incomplete_reply_ends_its_conversation_alone():
    llm = ScriptedLlm(lambda request: Reply("x", Ending.CUT_OFF) if request.text == "a" else "ok")
    first, second, third = Driver(llm).gather([say("a"), say("b"), together([caught(say("a"))])])
    assert (first.outcome, second, third[0].outcome) == ("cut_off", "ok", "cut_off")


def test_the_budget_is_not_renewed_by_resuming(tmp_path):
    for expected in (3, 0):
        with ReplyStore(tmp_path) as store, pytest.raises(Unfinished, match="budget"):
            driver = Driver(doubling(), store, Limits(token_budget=5))
            driver.gather(map(say, "abcdefgh"))
        assert driver.calls == expected


def test_a_rejected_request_is_asked_again_only_on_demand():
    store = ReplyStore()
    Driver(ScriptedLlm(lambda request: Reply(ending=Ending.FAILED)), store).gather([say("a")])
    assert Driver(doubling(), store).gather([say("a")])[0].outcome == "failed"
    assert Driver(doubling(), store, Limits(retry_failed=True)).one(say("a")) == "aa"


@pytest.mark.parametrize("kept", [0, 1, 40, -2, -1])
def test_a_line_torn_anywhere_costs_that_reply_at_most(kept, tmp_path):
    with ReplyStore(tmp_path) as store:
        Driver(doubling(), store).gather(map(say, "ab"))
    path = tmp_path / "replies.jsonl"
    first, second = path.read_text().splitlines(keepends=True)
    path.write_text(first + second[:kept])
    with ReplyStore(tmp_path) as store:
        driver = Driver(doubling(), store)
        assert driver.gather(map(say, "abc")) == ["aa", "bb", "cc"]
    assert driver.calls == (1 if kept == -1 else 2)
    assert len([json.loads(line) for line in path.read_text().splitlines()]) == 3


def test_several_batches_may_be_in_flight_at_once():
    together, sizes = threading.Barrier(2, timeout=60), []

    class Wide(ScriptedLlm):
        width, concurrency = 3, 2

        def complete(self, requests):
            sizes.append(len(requests))
            together.wait()
            return super().complete(requests)

    assert Driver(Wide(lambda request: request.text)).gather(map(say, "abcdefghijkl")) == [
        *"abcdefghijkl"
    ]
    assert sizes == [3] * 4


def test_every_setting_that_can_change_a_reply_changes_the_key():
    changes = [{}, {"temperature": 0.5}, {"temperature": None}, {"max_tokens": 9}]
    changes += [{"base_url": "http://127.0.0.1:2"}, {"extra": {"top_p": 0.5}}, {"spec": "openai:b"}]

    def key(**changed):
        usual = {"spec": "openai:a", "base_url": "http://127.0.0.1:1"}
        return open_llm(LlmSettings(**usual | changed)).key(Request.of("Hi"))

    assert len({key(**change) for change in changes}) == len(changes)
    assert key(concurrency=2, timeout=5, name="mine", temperature=0) == key()


def batch_round(folder, talks, **settings):
    with ReplyStore(folder) as store:
        driver = Driver(open_llm(LlmSettings("batch:mock", **settings)), store)
        ended = sorted(done.value or done.failure.outcome for done in driver.run(talks))
    files = sorted(folder.glob("batch/*-requests*.jsonl"))
    return ended, [json.loads(line) for path in files for line in path.read_text().splitlines()]


def deliver(path, requests, respond):
    with path.open("w") as stream:
        for request in reversed(requests):
            row = {"custom_id": request["custom_id"], "response": None, "error": None}
            if response := respond(request["body"]):
                row["response"] = {"status_code": response.status, "body": response.body}
            else:
                row["error"] = {"code": "batch_expired", "message": "The window has passed."}
            print(json.dumps(row), file=stream)


def test_a_batch_goes_on_round_by_round(tmp_path):
    output = tmp_path / "batch" / "output.jsonl"
    for prompts in (["a", "b"], ["aa", "bb"]):
        ended, requests = batch_round(tmp_path, [chain("a", 2), chain("b", 2)])
        assert not ended and [prompt_of(each["body"]) for each in requests] == prompts
        assert requests[0].keys() == {"custom_id", "method", "url", "body"}
        deliver(output, requests, lambda body: completion(prompt_of(body) * 2))
    assert batch_round(tmp_path, [chain("a", 2), chain("b", 2)]) == (["aaaa", "bbbb"], [])


def test_only_what_may_yet_succeed_goes_in_the_next_batch(tmp_path):
    responses = {
        "a": completion("done"),
        "b": None,
        "c": failure(500),
        "d": failure(400, code="context_length_exceeded"),
        "e": failure(400, param="temperature"),
        "f": failure(400, param="temperature"),
    }
    folder, output = tmp_path / "run", tmp_path / "output.jsonl"
    _, requests = batch_round(folder, map(say, responses))
    deliver(output, requests, lambda body: responses[prompt_of(body)])
    ended, requests = batch_round(folder, map(say, responses), replies=(str(output),))
    assert ended == ["done", "failed"]
    assert [prompt_of(each["body"]) for each in requests] == list("bcef")
    assert not any("temperature" in each["body"] for each in requests)


def test_a_large_batch_is_split(tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "MOST_REQUESTS", 2)
    assert len(batch_round(tmp_path, map(say, "abcde"))[1]) == 5
    assert len(list(tmp_path.glob("batch/*"))) == 3


def test_the_requests_are_not_taken_for_replies(tmp_path):
    batch_round(tmp_path, [say("a")])
    with pytest.raises(InputError, match="holds no replies"):
        batch_round(tmp_path, [], replies=(str(tmp_path / "batch" / "mock-requests.jsonl"),))


@dataclass
class Edge:
    cause: str
    sure: bool


@pytest.mark.parametrize(
    "text",
    [
        '{"cause": "a,}//", "sure": true}',
        'Here {it} is:\n```json\n{"cause": "a,}//", // why\n "sure": True,}\n```\nSee [1].',
        '{"cause": "b", "sure": false} or rather {"cause": "a,}//", "sure": true, "more": 1}',
        '{"cause": "a,}//", "sure": true}<think>{"cause": "b", "sure": false}</think>',
    ],
)
def test_the_last_fitting_json_is_found(text):
    assert find_json(text, Edge) == Edge("a,}//", True)


@pytest.mark.parametrize("text", ["", "{" * 999, "[" * 99_999, '[{"cause": "a", "sure": true}, '])
def test_broken_json_is_unusable(text):
    with pytest.raises(Unusable):
        find_json(text, Edge)


def test_the_llm_is_told_what_was_wrong_with_its_json():
    mended = '{"cause": "a", "sure": false}'
    llm = ScriptedLlm(lambda request: mended if "sure: Field" in request.text else '{"cause": "a"}')
    assert Driver(llm).one(say_json("An edge, please.", Edge)) == Edge("a", False)
