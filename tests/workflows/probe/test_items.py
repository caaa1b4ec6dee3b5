import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from butfor.evaluate.datasets import load
from butfor.llm.messages import Ending, Reply
from butfor.llm.scripted import ScriptedLlm
from butfor.workflows.probe.balance import choose_distractors
from butfor.workflows.probe.documents import Document
from butfor.workflows.probe.drafts import Draft, Order, Task
from butfor.workflows.probe.screening import find_passage
from tests.command import read_rows
from tests.workflows.probe.scripts import build, corpus_of, scripted

SOURCE = (
    "It is unlikely that the dam\nfailed. “The café’s pump broke,” she said. Losses were 1,200."  # noqa: RUF001
)


@pytest.mark.parametrize(
    ("quoted", "found"),
    [
        ("it is unlikely that the dam failed", ["It is unlikely that the dam\nfailed."]),
        ('"The cafe\'s pump broke," she said.', [SOURCE[37:70]]),
        ("It is unlikely that ... Losses were", ["It is unlikely that", "Losses were"]),
        ("Losses were ... It is unlikely that", []),
        ("likely that the dam failed", []),
        ("It is likely that the dam failed", []),
        ("she said. Losses were 1,20", []),
        ("the dam", []),
        ("", []),
    ],
)
def test_a_passage_is_the_sources_own_text(quoted, found):
    assert find_passage(quoted, SOURCE) == found


def test_items_load_as_they_were_keyed_and_places_are_balanced(tmp_path):
    documents = corpus_of(tmp_path / "docs", 8)
    account = build(documents, tmp_path / "out", scripted())
    data = load(tmp_path / "out" / "items.jsonl")
    assert len(data.questions) == 24
    assert not data.warnings()
    places = Counter()
    for each in data.questions:
        real = {at for at, option in enumerate(each.options) if option.startswith("Real")}
        assert (set(each.gold.options), len(each.options)) == (real, 4)
        assert (each.form == "choices") == (each.metadata["task"] == "multiple")
        assert each.metadata["model_written"] is True
        [passage] = json.loads(each.metadata["passages"])
        assert passage in (documents / each.metadata["source"]).read_text()
        places.update((each.metadata["task"], at) for at in real)
    assert sorted(places.values()) == [2] * 8 + [4] * 4
    assert len({each.family for each in data.questions}) == 8
    assert "real" in [rule.name for rule in account.shortcuts.option_words]


def test_the_stored_format_stays(tmp_path):
    fixture = Path(__file__).with_name("items-format-1.jsonl")
    build(corpus_of(tmp_path / "docs", 1), tmp_path / "out", scripted())
    assert [*map(list, read_rows(tmp_path / "out" / "items.jsonl"))] == [
        *map(list, read_rows(fixture))
    ]
    assert [len(each.gold.options) for each in load(fixture).questions] == [1, 1, 2]


def changed(**fields):
    return scripted(edit=lambda _: fields)


def quoting(*passages):
    return changed(right=[{"text": "real frost", "passages": passages}])


@pytest.mark.parametrize(
    ("llm", "reason"),
    [
        (ScriptedLlm("I would rather chat."), "no usable reply"),
        (ScriptedLlm(lambda _: Reply("{", Ending.CUT_OFF)), "no usable reply"),
        (ScriptedLlm('{"items": [], "declined": "no causes"}'), "declined by the writer"),
        (changed(wrong=["ice", "mice"]), "malformed"),
        (changed(wrong=["ice", "Ice.", "mice"]), "malformed"),
        (changed(wrong=["ice", "mice", "None of the above"]), "malformed"),
        (changed(context=" "), "malformed"),
        (changed(right=[]), "malformed"),
        (scripted(edit=lambda item: {"right": item["right"] * 2}), "malformed"),
        (quoting("The mill stopped because of a flood."), "passage not in the source"),
        (quoting(), "passage not in the source"),
        (changed(question="Why, according to the article?"), "does not stand alone"),
        (scripted(edit=lambda item: {"question": item["right"][0]["text"]}), "answer given away"),
        (scripted(blind={"right": ["Z"]}), "no usable check"),
        (scripted(review={"harmless": False}), "unsuitable"),
        (scripted(review={"causal": False}), "unsuitable"),
        (scripted(review={"faithful": False}), "context not faithful"),
        (scripted(review={"right": []}), "key not borne out by the source"),
        (scripted(blind={"right": list("ABCD")}), "blind pass disagrees"),
    ],
)
def test_each_fault_is_rejected_under_its_reason(tmp_path, llm, reason):
    account = build(corpus_of(tmp_path / "docs", 1), tmp_path / "out", llm, tasks=[Task.EASY])
    tally = account.tallies["easy"]
    assert (tally.kept, tally.waiting, tally.rejected[reason]) == (0, 0, 1)
    assert [row["reason"] for row in read_rows(tmp_path / "out" / "rejected.jsonl")] == [reason]


def test_a_question_is_kept_once_across_documents_and_tasks(tmp_path):
    right = [{"text": "real frost", "passages": ["stopped because its wheel broke"]}]
    llm = changed(question="Why did the mill stop?", right=right)
    account = build(corpus_of(tmp_path / "docs", 2), tmp_path / "out", llm)
    assert len(account.questions) == 1
    assert sum(tally.rejected["duplicate"] for tally in account.tallies.values()) == 5


def test_the_checker_cannot_tell_the_key_from_what_it_is_shown(tmp_path):
    writer, checker = scripted("writer"), scripted("checker")
    build(corpus_of(tmp_path / "docs", 40), tmp_path / "out", writer, checker, tasks=[Task.EASY])
    assert {request.step for request in writer.requests} == {"write easy"}
    blind = [request.text for request in checker.requests if request.step == "blind"]
    assert len(blind) == 40
    assert not any("wheel" in text for text in blind)
    assert len({text[text.index(") Real") - 1] for text in blind}) == 4


def test_more_documents_cost_only_their_own_calls(tmp_path):
    first = build(corpus_of(tmp_path / "docs", 2), tmp_path / "out", scripted())
    second = build(corpus_of(tmp_path / "docs", 3), tmp_path / "out", scripted())
    assert (first.calls, second.calls, second.reused) == (18, 9, 18)
    assert {each.id for each in first.questions} < {each.id for each in second.questions}


def test_the_right_option_takes_each_rank_of_length_equally_often():
    chance, ranks = Random(0), Counter()
    order = Order(Document("a", "text"), "text", Task.EASY)
    for number in range(400):
        wrong = ["w" * size for size in chance.sample([5, 6, 7, 11, 12, 13], 6)]
        draft = choose_distractors(Draft(order, "c", f"q{number}", ("r" * 9,), tuple(wrong), ()))
        ranks[sum(len(option) > 9 for option in draft.wrong)] += 1
    assert all(abs(ranks[rank] - 100) < 4 * (400 * 0.25 * 0.75) ** 0.5 for rank in range(4))
