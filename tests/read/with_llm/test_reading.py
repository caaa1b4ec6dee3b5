import json
import pickle

import pytest

import butfor
from butfor.llm.messages import Ending, Reply
from butfor.llm.scripted import ScriptedLlm
from butfor.model.notation import write_statement
from butfor.read.with_llm.reader import REPAIRS

STORY = (
    "It rains on 30% of days. When it rains, the bus is late 60% of the time. On dry days it is "
    "late 10% of the time. How likely is the bus to be late?"
)
MODEL = "rain -> late\nP(rain) = 0.3\nP(late | rain) = 0.6\nP(late | not rain) = 0.1"
GOOD = f"{MODEL}\nquery: P(late)"
LATE = 0.3 * 0.6 + 0.7 * 0.1


def ask(story, *replies, samples=1):
    """The llm gives these replies in turn, and then keeps to the last."""
    llm = ScriptedLlm(lambda request: replies[min(len(request.messages) // 2, len(replies)) - 1])
    return butfor.ask(story, llm, samples=samples), llm.requests


def sources(answer):
    return {write_statement(each.statement): each.span.text for each in answer.reading.sources}


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"{MODEL}\nP(late)",
        f"{MODEL}\n? P(late)",
        f"{MODEL}\nP(late) = ?",
        f"{MODEL}\n# query: P(late)",
        f"Query: P(late)\n{MODEL}".replace("\n", "\r\n"),
        f"Here it is.\n```causal\n{GOOD}\n```\nSo the answer is 0.9.",
        f"```\n{MODEL}\n```\n**Query:** `P(late)`",
        f"Model:\n```\n{MODEL}\n```\nQuery:\n```\nP(late)\n```",
        f"```\nMODEL\n{MODEL}\n\nQUERY\nP(late)",
        f"```\nrain -> late\nquery: P(rain)\n```\nNo, rather:\n```\n{GOOD}\n```",
        f"<think>late -> rain</think>{GOOD}\nAnswer: 0.5",
        "\n".join(f"- `{line}`" for line in GOOD.split("\n")),
        json.dumps({"model": MODEL, "query": "P(late)"}),
        GOOD.replace("0.3", '30%  # "words that are not there"'),
        GOOD.replace("P(rain) = 0.3", "P(not rain) = 7/10"),
    ],
)
def test_any_form_of_reply_is_read_in_one_call(reply):
    answer, requests = ask(STORY, reply)
    assert (answer.status, len(requests)) == ("exact", 1)
    assert answer.value == pytest.approx(LATE)
    assert sources(answer)["P(late | not rain) = 0.1"] == "On dry days it is late 10% of the time."
    assert len(answer.reading.sources) == len(answer.reading.model.statements)
    for source in answer.reading.sources:
        assert STORY[source.span.start : source.span.end] == source.span.text


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (GOOD.replace("0.1", "0.15"), "the number 0.15"),
        (GOOD.replace("= 0.1", '= 0.15  # "On dry days it is late 10%"'), "the number 0.15"),
        (GOOD.replace("= 0.1", '= 0.2  # "On dry days" = 2 * 10%'), "the number 0.2"),
        (GOOD.replace("\nP(late | not rain) = 0.1", ""), '"10%" is neither used'),
        (f"late -> rain\n{GOOD}", "cycle"),
        (GOOD.replace("P(rain) = 0.3", "P(rain = 0.3"), "P(rain = 0.3"),
        (GOOD.replace("P(late)", "P(early)"), "no variable 'early'"),
        (GOOD.replace("P(late)", "P(late) > 0.45"), "the number 0.45"),
        (GOOD.replace("rain -> late\n", ""), "does not connect"),
        (f"{GOOD}\nquery: P(rain)", "more than one"),
        (MODEL, "no line `query"),
        ("It is 0.25.", "no statements"),
    ],
)
def test_a_fault_goes_back_for_repair(reply, complaint):
    answer, requests = ask(STORY, reply, GOOD)
    assert answer.value == pytest.approx(LATE)
    assert len(requests) == 2
    assert complaint in requests[1].messages[-1]["content"]


def test_an_llm_that_never_mends_leaves_only_what_passed():
    answer, requests = ask(STORY, GOOD.replace("0.1", "0.15"))
    assert (answer.status, answer.value, len(requests)) == ("unread", None, 1 + REPAIRS)
    assert "0.15" in answer.reason
    assert "0.15" not in str(answer.reading.model)
    assert "P(rain) = 0.3" in sources(answer)
    assert answer.reading.unread[-1].span.text == "On dry days it is late 10% of the time."


@pytest.mark.parametrize("filler", [0, 1, 0.5, 0.6, 0.4, 0.3, 0.7, 0.18])
def test_a_gap_cannot_be_filled_with_a_likely_number(filler):
    story = STORY.replace("On dry days it is late 10% of the time", "We have no data on dry days")
    assert ask(story, GOOD.replace("0.1", str(filler)))[0].status == "unread"
    answer, _ = ask(story, GOOD.replace("\nP(late | not rain) = 0.1", ""))
    assert (answer.low, answer.high) == pytest.approx((0.18, 0.88))


def test_two_equal_numbers_need_two_statements():
    story = STORY.replace("10%", "30%")
    assert ask(story, GOOD.replace("\nP(late | not rain) = 0.1", ""))[0].status == "unread"
    assert ask(story, GOOD.replace("0.1", "0.3").replace("P(rain) = 0.3", ""))[0].status == "unread"
    found = sources(ask(story, GOOD.replace("0.1", "0.3"))[0])
    assert found["P(rain) = 0.3"].startswith("It rains")
    assert found["P(late | not rain) = 0.3"].startswith("On dry days")


def test_a_number_that_is_only_repeated_needs_no_line():
    answer, requests = ask(f"{STORY} Recall that it rains on 30% of days, as always.", GOOD)
    assert (answer.status, len(requests)) == ("exact", 1)


def test_a_distractor_must_be_set_aside():
    aside = "Nine in ten of the seats are blue."
    mended = f'ignore "nine in ten of the seats are blue" because "unrelated"\n{GOOD}'
    answer, requests = ask(f"{aside} {STORY}", GOOD, mended)
    assert (answer.status, len(requests)) == ("exact", 2)
    assert [(r.span.text, r.reason) for r in answer.reading.set_aside] == [(aside, "unrelated")]


@pytest.mark.parametrize(
    ("facts", "notation", "value"),
    [
        ("A third of them do.", "P(y) = 0.333", 1 / 3),
        ("Of 250 pupils, 40 do.", "P(y) = 0.16", 0.16),
        ("Of 250 pupils, 40 do not.", "P(y) = 210 of 250", 0.84),
        ("We saw 30 that do and 90 that don't.", "P(y) = 30 of 120", 0.25),
        ("40% do, and 60% do not.", "P(y) = 0.4", 0.4),
        ("Three in\nten do.", "P(y) = 0.3", 0.3),
        ("Some 30\N{NO-BREAK SPACE}% do.", "P(y) = 0.3", 0.3),
        ("A coin decides it.", "P(y) = 0.5", 0.5),
        ("In Room 12, 20% of those over 65 do.", "P(y) = 0.2", 0.2),
        ("Es sind 12,5 % von allen.", "P(y) = 0.125", 0.125),
        (
            "20% are x. They never do; otherwise half do.",
            "x -> y\nP(x) = .2\nP(y|x) = 0\nP(y|not x) = .5",
            0.4,
        ),
        (
            "20% are x, and 70% do either way.",
            "x -> y\nP(x) = .2\nP(y|x) = .7\nP(y|not x) = .7",
            0.7,
        ),
        (
            "20% walk, 35% ride, the rest fly.",
            "w in {a, b, c}\nP(w=a) = .2\nP(w=b) = .35\nP(w=c) = .45\ny = w=c",
            0.45,
        ),
        ("It was 12% and has doubled.", 'P(y) = 0.24  # "12% and has doubled" = 2 * 12%', 0.24),
        (
            "It is 50kg, give or take four. Heavy is over 50.",
            "w = 50 + normal(0, 4)\ny = w > 50",
            0.5,
        ),
        (
            "Each of a, b, c says aye half the time; most decide.",
            "P(a) = .5\nP(b) = .5\nP(c) = .5\ny = a + b + c >= 2",
            0.5,
        ),
    ],
)
def test_derived_numbers_are_traced(facts, notation, value):
    answer, requests = ask(f"{facts} How likely is it?", f"{notation}\nquery: P(y)")
    assert (answer.value, len(requests)) == (pytest.approx(value), 1)


@pytest.mark.parametrize(
    ("facts", "notation"),
    [
        ("A third of them do.", "P(y) = 0.3"),
        ("Of 250 pupils, 40 do.", "P(y) = 41 of 250"),
        ("Of 250 pupils, 40 do. Half are x.", "P(x) = 0.5\nbinary y"),
        ("Half are x. They never do.", "x -> y\nP(x) = 0.5"),
        ("It is 50, give or take 4.", "w = 50 + normal(0, 4)\ny = w > 55"),
        ("Who knows how many do.", 'P(y) = 0  # "Who knows how many do"'),
        ("It was 12%.", 'P(y) = 0.24  # "12%" = __import__("os").getpid()'),
    ],
)
def test_what_cannot_be_traced_is_unread(facts, notation):
    assert ask(f"{facts} How likely is it?", f"{notation}\nquery: P(y)")[0].status == "unread"


def test_what_rests_on_the_llm_is_declared():
    story = "Half the days are dry, so the roof stays open. How often is it open?"
    reply = """dry -> open  # assumed "so the roof stays open"
        P(dry) = 1/2
        P(open | dry) = 1  # "dry, so the roof stays open"
        query: P(open)"""
    answer, _ = ask(story, reply)
    assert [source.assumed for source in answer.reading.sources] == [True, False, True]
    assert ["dry -> open" in answer.assumptions[0], "= 1" in answer.assumptions[1]] == [True, True]


def test_a_story_that_contradicts_itself_is_not_sent_back():
    answer, requests = ask(f"It is late on 90% of all days. {STORY}", f"P(late) = 0.9\n{GOOD}")
    assert (answer.status, len(requests)) == ("contradictory", 1)


def test_the_llm_may_say_that_it_cannot_read():
    answer, requests = ask("Tell me a joke.", 'unread "Tell me a joke." because "no question"')
    assert (answer.status, len(requests)) == ("unread", 1)
    assert answer.reading.unread[0].span.text == "Tell me a joke."


@pytest.mark.parametrize("names", [('"it rains hard"', '"it rains"'), ("A", "(B)")])
def test_options_are_compared(names):
    story = STORY.replace("How likely is the bus to be late?", "It is late. Which is likelier?")
    options = f"option {names[0]}: P(not rain | late)\noption {names[1]}: P(rain | late)"
    answer, _ = ask(f"{story}\n(A) it rains hard\n(B) it rains", f"{MODEL}\n{options}")
    assert (answer.choice, answer.value) == ("it rains", pytest.approx(0.18 / LATE))
    assert len({span.start for span, _ in answer.reading.choices}) == 2


def test_samples_must_agree():
    renamed = GOOD.replace("rain", "wet")
    llm = ScriptedLlm(lambda request: renamed if request.sample else GOOD)
    assert butfor.ask(STORY, llm, samples=3).value == pytest.approx(LATE)
    assert [request.temperature for request in llm.requests] == [None, 0.7, 0.7]

    other = GOOD.replace("P(late)", "P(not late)")
    answer = butfor.ask(STORY, ScriptedLlm(lambda r: other if r.sample == 2 else GOOD), samples=3)
    assert answer.status == "unread"
    assert "0.25; 0.25; 0.75" in answer.reason


def test_a_reply_that_is_cut_off_is_not_used():
    answer, _ = ask(STORY, Reply(GOOD, Ending.CUT_OFF, reason="out of tokens"))
    assert (answer.status, answer.reason) == (
        "unread",
        "the llm's reply was cut off: out of tokens",
    )


@pytest.mark.parametrize(
    "reply",
    ["", "```", "{}", "P(" * 5000, '"' * 9999, "a -> b\n" * 9999, "query: (((", "x = 1e999"],
)
def test_nonsense_is_unread(reply):
    answer, _ = ask(STORY, reply)
    assert pickle.loads(pickle.dumps(answer.reading)).unread
    assert answer.status == "unread"


@pytest.mark.parametrize(
    "arguments",
    [
        {"text": " "},
        {"text": "a\x00"},
        {"text": "a " * 30_000},
        {"text": None},
        {"llm": "gpt"},
        {"llm": 3},
        {"samples": 0},
        {"llm": None, "samples": 2},
    ],
)
def test_bad_input_is_refused_before_any_call(arguments):
    llm = ScriptedLlm(GOOD)
    with pytest.raises(butfor.ButforError):
        butfor.ask(**{"text": STORY, "llm": llm} | arguments)
    assert not llm.requests
