"""The ways in which services that claim Chat Completions differ, each against a mock."""

import json
import socket
from email.utils import formatdate

import pytest

from butfor.errors import InputError
from butfor.llm import caller
from butfor.llm.backend import TryAgain, open_llm
from butfor.llm.driver import Driver, Unfinished
from butfor.llm.messages import Ending, Request
from butfor.llm.settings import Limits, LlmSettings
from butfor.llm.store import ReplyStore
from tests.llm.mock_server import MockServer, Response, completion, failure


@pytest.fixture(autouse=True)
def no_key_and_no_waiting(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setattr(caller, "FIRST_WAIT", 0)


def reply_to(prompt, **fields):
    return (yield Request(Request.of(prompt).messages, **fields))


def driver_for(url, store=None, limits=None, **settings):
    return Driver(open_llm(LlmSettings("openai:mock", base_url=url, **settings)), store, limits)


def in_turn(*responses):
    remaining = iter(responses)
    return MockServer(lambda body: next(remaining))


def test_few_fields_are_sent():
    with in_turn("Hello") as server:
        reply = driver_for(server.url + "beta/openai/").one(reply_to("Hi"))
    assert (reply.text, reply.prompt_tokens, reply.completion_tokens) == ("Hello", 10, 5)
    messages = [{"role": "user", "content": "Hi"}]
    expected = {"model": "mock", "messages": messages, "temperature": 0, "max_tokens": 4096}
    assert server.bodies == [expected]
    assert server.paths == ["/v1beta/openai/chat/completions"]


@pytest.mark.parametrize("code", ["unsupported_value", "unsupported_parameter"])
def test_a_reasoning_llm_is_adapted_to_once_and_what_was_sent_is_kept(code, tmp_path):
    def respond(body):
        for field in ("max_tokens", "temperature"):
            if field in body:
                return failure(400, "Use 'max_completion_tokens' instead.", param=field, code=code)
        return "Fine"

    with MockServer(respond) as server, ReplyStore(tmp_path) as store:
        driver = driver_for(server.url, store, concurrency=1)
        assert [reply.text for reply in driver.gather(map(reply_to, "abc"))] == ["Fine"] * 3
    assert len(server.bodies) == 5
    row = json.loads((tmp_path / "replies.jsonl").read_text().splitlines()[0])
    assert row["raw"]["sent"] == {"model": "mock", "max_completion_tokens": 4096}
    assert len(driver.warnings) == 1 and "temperature" in driver.warnings[0]


def test_an_unknown_field_named_in_an_array_of_errors_is_dropped():
    error = {"code": 400, "message": 'Unknown name "seed": Cannot find field.'}
    with in_turn(Response(400, [{"error": error}]), "Fine") as server:
        assert driver_for(server.url, extra={"seed": 1}).one(reply_to("Hi")).text == "Fine"
    assert ["seed" in body for body in server.bodies] == [True, False]


def test_a_limit_that_leaves_no_room_is_lifted_for_that_request_alone():
    message = "'max_tokens' is too large: 4096. This model's maximum context length is 4096 tokens"
    with in_turn(failure(400, message), "One", "Two") as server:
        driver_for(server.url, concurrency=1).gather(map(reply_to, "ab"))
    assert ["max_tokens" in body for body in server.bodies] == [True, False, True]


@pytest.mark.parametrize(
    ("response", "ending", "text", "reasoning"),
    [
        (completion(None), "complete", "", ""),
        (completion("Yes", usage=None), "complete", "Yes", ""),
        (completion([{"type": "text", "text": "Yes"}]), "complete", "Yes", ""),
        (completion("Yes \ud83d"), "complete", "Yes ?", ""),
        (completion("Yes", reasoning="Hm"), "complete", "Yes", "Hm"),
        (completion("Yes", reasoning_content="Hm"), "complete", "Yes", "Hm"),
        (completion("Yes", reasoning_details=[{"text": "Hm"}]), "complete", "Yes", "Hm"),
        (completion("<think>Hm</think>Yes", reasoning_content="Hm"), "complete", "Yes", "Hm"),
        (completion("Hm</think>Yes"), "complete", "Yes", "Hm"),
        (completion("<think>So yes"), "cut_off", "", "So yes"),
        (completion("So yes", "length"), "cut_off", "So yes", ""),
        (completion(None, "length", reasoning="So yes"), "cut_off", "", "So yes"),
        (completion(None, usage=(9, 4096)), "cut_off", "", ""),
        (Response(200, {"choices": [{"finish_reason": "length"}]}), "cut_off", "", ""),
        (completion(None, refusal="I will not"), "refused", "", ""),
        (completion("Ye", "content_filter"), "refused", "Ye", ""),
        (failure(400, code="invalid_prompt"), "refused", "", ""),
        (failure(400, code="content_policy_violation"), "refused", "", ""),
        (failure(400, code="content_filter"), "refused", "", ""),
        (failure(403, "Your input was flagged", code=403), "refused", "", ""),
        (failure(400, code="context_length_exceeded"), "failed", "", ""),
        (failure(400, type="exceed_context_size_error"), "failed", "", ""),
        (failure(200, code=400), "failed", "", ""),
        (failure(500, headers={"x-should-retry": "false"}), "failed", "", ""),
    ],
)
def test_a_final_response_is_asked_for_once(response, ending, text, reasoning):
    with in_turn(response) as server:
        driver = driver_for(server.url)
        reply = driver.one(reply_to("Hi"))
        assert driver.one(reply_to("Hi")) == reply
    assert (reply.ending, reply.text, reply.reasoning) == (ending, text, reasoning)
    assert len(server.bodies) == 1 and driver.unfinished is None


def test_failures_that_may_pass_are_tried_again():
    late = {"choices": [{"message": {"content": "No"}, "error": {"code": 502, "message": "gone"}}]}
    failures = [
        *(failure(status) for status in (408, 409, 429, 500, 502, 503)),
        failure(200, code=429),
        failure(200),
        Response(200, late),
        completion("No", "error"),
        Response(200, {"id": "warming up"}),
        Response(200, {"choices": []}),
        Response(200, b"<html>Bad gateway</html>"),
        Response(200, b""),
        None,
    ]
    with in_turn(*failures, "Yes") as server:
        assert driver_for(server.url, limits=Limits(retries=20)).one(reply_to("Hi")).text == "Yes"


def test_a_request_that_keeps_failing_is_failed_but_not_stored():
    with MockServer(lambda body: failure(503)) as server:
        driver = driver_for(server.url, limits=Limits(retries=2))
        assert driver.one(reply_to("Hi")).ending is Ending.FAILED
    assert len(server.bodies) == 3 and len(driver.store) == 0
    assert "kept failing" in driver.unfinished


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (failure(429, code="insufficient_quota"), "no credit"),
        (failure(402), "no credit"),
        (failure(200, code=402), "no credit"),
        (failure(400, "Your credit balance is too low"), "no credit"),
        (failure(401, code="invalid_api_key"), "the key"),
        (Response(400, [{"error": {"message": "API key not valid."}}]), "the key"),
        (failure(403), "no access"),
        (failure(404, code="model_not_found"), "no such llm"),
        (failure(429, headers={"Retry-After": "3600"}), "wait 3,600 s"),
    ],
)
def test_a_failure_that_all_would_meet_stops_at_once(response, reason):
    with MockServer(lambda body: response) as server, pytest.raises(Unfinished, match=reason):
        driver_for(server.url, concurrency=3).gather(map(reply_to, map(str, range(50))))
    assert len(server.bodies) <= 3


def test_a_server_that_is_not_running_stops_the_run():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        driver = driver_for(f"http://127.0.0.1:{held.getsockname()[1]}/v1")
        with pytest.raises(Unfinished, match="check that the server is running"):
            driver.one(reply_to("Hi"))


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "1500", "Retry-After": "9"}, 1.5),
        ({"Retry-After": "9"}, 9),
        ({"Retry-After": formatdate(0, usegmt=True)}, 0),
        ({"Retry-After": "soon"}, None),
    ],
)
def test_the_wait_that_is_asked_for_is_read(headers, wait):
    with in_turn(failure(429, headers=headers)) as server, pytest.raises(TryAgain) as raised:
        llm = driver_for(server.url).llm
        llm.open()
        llm.complete([Request.of("Hi")])
    assert raised.value.wait == wait


def test_log_probabilities_are_read():
    response = completion("Yes")
    response.body["choices"][0]["logprobs"] = {"content": [{"token": "Yes", "logprob": -0.5}]}
    with in_turn(response) as server:
        assert driver_for(server.url).one(reply_to("Hi", logprobs=True)).logprobs == [("Yes", -0.5)]
    assert server.bodies[0]["logprobs"] is True


def test_a_prompt_that_was_silently_cut_is_warned_of():
    with in_turn(completion("Yes", usage=(2048, 1))) as server:
        driver = driver_for(server.url)
        driver.one(reply_to("word " * 5000))
    assert "cutting prompts short" in driver.warnings[0]


def test_openrouter_is_told_not_to_compress():
    llm = open_llm(LlmSettings("openai:any", base_url="https://openrouter.ai/api/v1"))
    assert llm.fields(Request.of("Hi"))["transforms"] == []


def test_a_key_is_sent_but_never_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-very-secret\n")
    with in_turn(failure(400, "sk-very-secret may not")) as server, ReplyStore(tmp_path) as store:
        url = f"{server.url}?token=also-very-secret"
        driver_for(url, store, key_variable="MY_KEY").one(reply_to("Hi"))
    assert server.headers[0]["Authorization"] == "Bearer sk-very-secret"
    assert server.paths == ["/v1/chat/completions?token=also-very-secret"]
    assert "secret" not in (tmp_path / "replies.jsonl").read_text()


def test_a_key_variable_that_is_not_set_is_bad_input():
    with in_turn() as server, pytest.raises(InputError, match="not set"):
        driver_for(server.url, key_variable="NO_SUCH_KEY").one(reply_to("Hi"))
