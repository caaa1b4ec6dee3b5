"""Each published layout, with rows of our own; then the real files, where they are at hand."""

import csv
import json

import pytest

from benchmarks.public_data import public_data
from butfor import ButforError
from butfor.evaluate.datasets import load

KILN = "Dr. Osei and Pia share a kiln, which cracks if two people fire pots on one day."
FERRY = "A ferry leaves late whenever fog covers the harbour, and this morning fog came."


def saved(folder, name, rows):
    path = folder / name
    if name.endswith(".csv"):
        with path.open("w", newline="") as stream:
            writer = csv.DictWriter(stream, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    else:
        lines = map(json.dumps, rows if name.endswith(".jsonl") else [rows])
        path.write_text("\n".join(lines))
    return path


def golds(data):
    return [str(question.gold) for question in data.questions]


def cladder_row(number, model):
    meta = {"story_id": "tea", "graph_id": "chain", "model_id": model, "rung": 2}
    return {
        "question_id": number,
        "desc_id": "x",
        "given_info": "Half drink tea.",
        "question": f"Does tea help {number}?",
        "answer": "yes",
        "meta": meta,
        "reasoning": {"step0": "Let X = tea.", "end": "0.2 > 0"} if number == 1 else None,
    }


def test_cladder_is_joined_to_its_own_models_by_id(tmp_path):
    path = saved(tmp_path, "q.json", [cladder_row(1, 7), cladder_row(2, 0), cladder_row(3, 99)])
    with pytest.raises(ButforError, match="without their causal graphs"):
        load(path)
    for name, story in (("a-models.json", "other"), ("b-models.json", "tea")):
        models = [
            {"model_id": n, "story_id": story, "graph_id": "chain", "background": f"{story} {n}."}
            for n in (7, 0)
        ]
        saved(tmp_path, name, models)
    data = load(path)
    first, second = data.questions
    assert (first.context, second.context) == ("tea 7. Half drink tea.", "tea 0. Half drink tea.")
    assert (first.family, first.metadata["rung"]) == ("tea", 2)
    assert first.annotations["derivation"] == "Let X = tea.\n0.2 > 0"
    assert "derivation" not in second.annotations
    assert "99" in str(data.faults[0])


def test_bbh_is_unwrapped_and_its_stories_are_grouped(tmp_path):
    def row(story, question, target):
        return {"input": f"What would people say?\n{story} {question}\nOptions:\n- Yes\n- No"} | {
            "target": target
        }

    rows = [
        row(KILN, "Did Dr. Osei crack it?", "Yes"),
        row(KILN.replace("one day", "a Monday"), "Did Pia intentionally crack it?", "No"),
        row(FERRY, "Did fog delay it?", "Yes"),
        row(FERRY, "Did fog delay it?", "No"),
    ]
    data = load(saved(tmp_path, "set.json", {"canary": "keep out", "examples": rows}))
    a, b, c, d = data.questions
    assert (data.kind, a.annotations["canary"]) == ("bbh", "keep out")
    assert (a.context, a.question) == (KILN, "Did Dr. Osei crack it?")
    assert a.family == b.family != c.family == d.family
    assert [q.metadata["asks_about"] for q in (a, b)] == ["cause", "intention"]
    assert [(fault.kept, "same text" in fault.problem) for fault in data.faults] == [(True, True)]


STORY = {"story": FERRY, "question": "Did fog delay it?"}
CHOICES = {"id": 1, "context": FERRY, "question": "Why?"} | {f"choice_{n}": f"c{n}" for n in "1234"}
PAIR = {"premise": FERRY, "ask-for": "cause", "hypothesis1": "Cold.", "hypothesis2": "Heat."}


@pytest.mark.parametrize(
    ("kind", "name", "rows", "expected"),
    [
        (
            "bigbench",
            "task.json",
            {"examples": [{"input": f"{FERRY} Did it?", "target_scores": {"Yes": 0, "No": 1}}]},
            ["no"],
        ),
        (
            "moca",
            "m.json",
            [json.dumps(STORY | {"answer": "No", "answer_dist": [0.4, 0.6]})],
            ["no"],
        ),
        ("hcr-bench", "h.jsonl", [STORY | {"reasoning": {"a": 1}, "answer": "Yes"}], ["yes"]),
        ("causalprobe", "e.json", [CHOICES | {"answer": 1}], ["A"]),
        ("causalprobe", "m.json", [CHOICES | {"answer": [4, 2]}], ["B, D"]),
        (
            "copa",
            "c.json",
            [
                {
                    "asks-for": "effect",
                    "context": FERRY,
                    "choice_0": "a",
                    "choice_1": "b",
                    "answer": 1,
                }
            ],
            ["B"],
        ),
        ("ecare", "e.jsonl", [PAIR | {"label": 0}], ["A"]),
        (
            "blind",
            "b.csv",
            [{"contexts": f"{FERRY} ", "query": "How?", "answers": 2e-05}],
            ["2e-05"],
        ),
        (
            "counterbench",
            "c.jsonl",
            [
                {
                    "question": "If?",
                    "given_info": FERRY,
                    "answer": "no",
                    "type": "x",
                    "question_id": 0,
                }
            ],
            ["no"],
        ),
        (
            "causalqa",
            "q.csv",
            [
                {"id": "a", "question": "Why?", "question_processed": "why?", "context": FERRY}
                | {"context_processed": "", "answer": "Fog\tMist", "answer_processed": "fog"}
            ],
            ["Fog"],
        ),
    ],
)
def test_a_layout_is_recognised_with_its_context_apart(tmp_path, kind, name, rows, expected):
    data = load(saved(tmp_path, name, rows))
    assert (data.kind, golds(data), data.faults) == (kind, expected, ())
    assert data.questions[0].context == FERRY


def test_annotations_are_kept_but_never_shown(tmp_path):
    path = saved(tmp_path, "e.jsonl", [PAIR | {"label": 0, "conceptual_explanation": "Dew point."}])
    (question,) = load(path).questions
    assert question.annotations == {"explanation": "Dew point."}
    assert "Dew" not in question.problem().text


def test_an_answer_out_of_range_is_left_out(tmp_path):
    data = load(saved(tmp_path, "e.json", [CHOICES | {"answer": 5}, CHOICES | {"answer": 4}]))
    assert golds(data) == ["D"]
    assert data.warnings() == [
        "e.json, row 1 (id 1), is left out: its answer '5' is not one of the options, 1 to 4"
    ]


def test_quite_leaves_out_minus_one_and_finds_the_split(tmp_path):
    (tmp_path / "data").mkdir()
    saved(tmp_path, "Metadata.csv", [{"filename": "port0", "split": "test"}])
    pairs = [
        {"id": n, "evidences": ["It is cold."], "query": "Chance of fog?", "answer": answer}
        for n, answer in enumerate((-1, 0.25))
    ]
    network = {"numeric_premises": [{"content": FERRY}], "evidence_query_pairs": pairs}
    saved(tmp_path / "data", "port0.json", network)
    data = load(tmp_path)
    (question,) = data.questions
    assert (question.id, question.family, question.metadata["split"]) == (
        "port0:1",
        "port0",
        "test",
    )
    assert (question.question, len(data.faults)) == ("It is cold. Chance of fog?", 1)


@pytest.mark.parametrize(
    ("path", "kind", "questions", "faults"),
    [
        ("cladder/cladder-v1-q-balanced.json", "cladder", 610, 0),
        ("cladder/test-generate-det.json", "cladder", 304, 0),
        ("cladder/full_v1.5_default.csv", "cladder", 758, 0),
        ("bbh/causal_judgement.json", "bbh", 93, 1),
        ("bigbench_causal_judgment/task.json", "bigbench", 96, 1),
        ("moca", "moca", 10, 0),
        ("hcr_bench", "hcr-bench", 10, 0),
        ("causalprobe", "causalprobe", 30, 0),
        ("copa", "copa", 501, 0),
        ("ecare", "ecare", 1048, 0),
        ("quite", "quite", 280, 22),
        ("blind", "blind", 18, 0),
        ("counterbench", "counterbench", 600, 0),
        ("corr2cause", "corr2cause", 400, 0),
    ],
)
def test_the_public_files(path, kind, questions, faults):
    data = load(public_data(path))
    assert (data.kind, len(data.questions), len(data.faults)) == (kind, questions, faults)
    assert len({question.id for question in data.questions}) == questions
    assert all(question.context and question.question for question in data.questions)
    if kind == "corr2cause":
        assert golds(data).count("yes") == 62
