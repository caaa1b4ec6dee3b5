"""Users' own sets, as they really save them, and the items that we generate."""

import gzip
import json

import pytest

import butfor
from butfor.evaluate.datasets import load, records


@pytest.fixture
def loaded(tmp_path):
    def load_content(content, name="set.csv"):
        if isinstance(content, list):
            content, name = "\n".join(map(json.dumps, content)), "set.jsonl"
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load(tmp_path / name)

    return load_content


def golds(data):
    return [(question.form.value, str(question.gold)) for question in data.questions]


CLEAN = 'text,answer,ward\n"Is it, then?",yes,007\nHow likely?,0.25,12\n'
ROWS = [
    {"text": "Is it, then?", "answer": True, "ward": "007"},
    {"text": "How likely?", "answer": 0.25, "ward": 12},
]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        "[Draft] Set\n\n Text ;ANSWER;ward;\nIs it, then?;Yes.;007;\n;;;\nHow likely?;0,25;12;\n",
        "question\tlabel\tward\nIs it, then?\tTRUE\t007\nHow likely?\t25%\t12",
        ROWS,
        json.dumps(ROWS, indent=2),
        json.dumps({"name": "mine", "data": ROWS}),
        "```json\n" + "\n".join(map(json.dumps, ROWS)) + "\n```\n",
        "# mine\n" + "\r\n\r\n".join(map(json.dumps, ROWS)),
    ],
)
def test_every_way_of_saving_reads_alike(loaded, content):
    data = loaded(content)
    assert golds(data) == [("yes-no", "yes"), ("number", "0.25")]
    assert [(q.id, q.question, q.metadata) for q in data.questions] == [
        ("1", "Is it, then?", {"ward": "007"}),
        ("2", "How likely?", {"ward": 12}),
    ]
    assert not data.warnings()


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("\N{MINUS SIGN}0.3", ("number", "-0.3")),
        ("3/8", ("number", "0.375")),
        ("1,250.5", ("number", "1250.5")),
        (1, ("number", "1")),
        ("10-40%", ("number", "0.1 to 0.4")),
        ([0.1, 0.4], ("number", "0.1 to 0.4")),
        ({"status": "bounded", "low": -0.2, "high": -0.1}, ("number", "-0.2 to -0.1")),
        ("Contradictory", ("number", "contradictory")),
        ("the fog", ("text", "the fog")),
    ],
)
def test_answers(loaded, answer, expected):
    assert golds(loaded([{"text": "What is it?", "answer": answer}])) == [expected]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"options": ["fog", "ice", "wind"], "answer": "Ice"}, "B"),
        ({"options": "fog | ice | wind", "answer": "(c)"}, "C"),
        ({"options": "['fog', 'ice', 'wind']", "answer": 0}, "A"),
        ({"choices": {"label": [*"XYZ"], "text": ["fog", "ice", "wind"]}, "answer": "Z"}, "C"),
        ({"Option A": "fog", "Option B": "ice", "Option C": "wind", "answer": "A, C"}, "A, C"),
        ({"choice_1": "fog", "choice_2": "ice", "choice_3": "wind", "answer": 2}, "B"),
        ({"text": "Why? (A) fog, (B) ice or (C) wind?", "answer": "ice"}, "B"),
        ({"text": "Why?\nA. fog\nB. ice\nC. wind", "answer": "B. ice"}, "B"),
    ],
)
def test_options(loaded, row, expected):
    (question,) = loaded([{"text": "Why?"} | row]).questions
    assert (question.options, str(question.gold)) == (("fog", "ice", "wind"), expected)
    assert question.problem().text.count("wind") == 1
    assert not question.metadata


def test_what_a_bare_number_means_is_decided_for_the_whole_file_and_said(loaded):
    rows = [{"text": f"Why {n}?", "options": ["fog", "ice"], "answer": n} for n in range(3)]
    for some, first in ((rows[:2], 0), (rows[1:], 1)):
        data = loaded(some)
        assert golds(data) == [("choice", "A"), ("choice", "B")]
        assert f"counted from {first}" in data.notes[0]
    binary = loaded("text,label\nDid it?,1\nWill it?,0\n")
    assert golds(binary) == [("yes-no", "yes"), ("yes-no", "no")]
    assert "yes and no" in binary.notes[0]


def test_context_is_apart_and_the_text_is_unchanged(loaded):
    text = "Fog came.\n\nThe ferry was late.\n\nWas it the fog?\n\nBe brief."
    first, second, third = loaded(
        [
            {"text": text, "answer": "yes"},
            {"story": "Ice formed.", "question": "Did it?", "answer": "no"},
            {"story": "Ice formed.", "question": "Will it?", "answer": "no"},
        ]
    ).questions
    assert (first.context, first.problem().story) == ("Fog came.\n\nThe ferry was late.", text)
    assert second.context == "Ice formed."
    assert first.family != second.family == third.family


def test_faulty_rows_are_reported_by_line_and_the_rest_are_read(loaded):
    lines = [
        '{"id": "a", "text": "Did it?", "answer": "yes"}',
        '{"id": "b", "text": "cut sho',
        '{"id": "c", "text": "Will it?"}',
        '{"id": "a", "text": "Can it?", "answer": "no"}',
        '{"id": "e", "text": "Why?", "options": ["fog", "ice"], "answer": "sun"}',
        '{"id": "f", "text": "Was it?", "answer": "yse"}',
        '{"id": "g", "text": "Did it?", "answer": "no"}',
        "[1]",
    ]
    data = loaded("\n".join(lines))
    assert [question.id for question in data.questions] == ["a", "a#4", "f", "g"]
    found = {int(fault.place.split()[2].rstrip(",")): fault.kept for fault in data.faults}
    assert found == {2: False, 3: False, 4: True, 5: False, 6: True, 7: True, 8: False}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("text,answer\n", "no rows"),
        ("text,result\nDid it?,yes\n", "no `answer`; it has 'result', 'text'"),
        ("text,answer,Answer\nDid it?,yes,no\n", "two columns"),
        ("text,answer\nDid it, then?,yes\n", "line 2: it has 3 cells"),
        ("text,answer\nDid it?,N/A\n", "line 2, is left out: it has no answer"),
        ('[\n  {\n    "text": "a",\n', "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        (b"PK\x03\x04\x00\x01", "binary"),
    ],
    ids=range(9),
)
def test_a_file_with_no_questions_is_refused(loaded, content, message):
    with pytest.raises(butfor.ButforError, match=message):
        loaded(content)


@pytest.mark.parametrize("streamed", [False, True])
def test_our_items_keep_their_text_and_added_columns(loaded, monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr(records, "MAX_BYTES", 15_000)
    items = list(butfor.generate(8, seed=1, noise="IV", types="binary"))
    rows = [json.loads(item.to_json()) | {"batch": 3} for item in items]
    data = loaded([*rows, rows[0] | {"format": 2}])
    assert data.kind == "butfor"
    assert [question.problem().text for question in data.questions] == [i.text for i in items]
    assert {question.metadata["batch"] for question in data.questions} == {3}
    assert "format 2" in str(data.faults[0])
    again = loaded([question.to_row() for question in data.questions])
    assert [q.to_row() for q in again.questions] == [q.to_row() for q in data.questions]


def test_columns_that_only_look_like_ours_are_metadata(loaded):
    (question,) = loaded("id,text,answer,a,b,form\n7.0,Did it?,yes,1,n/a,short\n").questions
    assert (question.id, question.options) == ("7", ())
    assert question.metadata == {"a": 1, "b": None, "form": "short"}


def test_an_open_answer_is_offered_by_every_question_of_its_form(loaded):
    rows = "Is it?,yes\nIs that?,undetermined\nHow many?,3\n"
    sure, open_ended, amount = (q.problem() for q in loaded(f"text,answer\n{rows}").questions)
    assert sure.instruction == open_ended.instruction
    assert sure.allows_doubt
    assert not amount.allows_doubt


def test_one_small_gold_has_every_number_asked_for_in_significant_figures(tmp_path):
    (path := tmp_path / "set.csv").write_text("text,answer\nHow rare?,0.0002\nHow many?,3\nFog?,no")
    asked = ["significant" in each.problem().text for each in load(path).questions]
    assert asked == [True, True, False]


def test_an_empty_file_does_not_spoil_its_folder(tmp_path):
    """`probe` leaves one when it rejects nothing, and `generate --split` when a share is small."""
    (tmp_path / "items.csv").write_text(CLEAN)
    (tmp_path / "rejected.jsonl").touch()
    data = load(tmp_path)
    assert len(data.questions) == 2
    assert "rejected.jsonl" in data.warnings()[-1]
