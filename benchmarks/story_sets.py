"""The story sets that the reader is scored on, each as plain text and a way to judge an answer."""

import csv
import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import butfor
from benchmarks.public_data import REPOSITORY, public_data


@dataclass(frozen=True)
class Story:
    id: str
    part: str
    """The part of its set that it is reported under."""
    kind: str
    text: str
    gold: str | float | butfor.Answer
    """Yes or no, a number, or the whole answer of a formal model."""
    published_value: float | None = None

    @property
    def is_held_out(self) -> bool:
        return self.part.startswith("held out")

    def outcome(self, answer: butfor.Answer) -> str:
        if answer.status == "unread":
            return "unread"
        return "right" if self._matches(answer) else "wrong"

    def _matches(self, answer: butfor.Answer) -> bool:
        gold = self.gold
        if isinstance(gold, str):
            return answer.guess == gold
        if isinstance(gold, float):
            return _close(answer.value, gold)
        if (answer.status, answer.verdict) != (gold.status, gold.verdict):
            return False
        # "Is it more likely?" may be put as a difference or as its mirror, with the same verdict.
        ends = zip((answer.low, answer.high), (gold.low, gold.high), strict=True)
        return gold.verdict is not None or all(_close(*pair) for pair in ends)


def _close(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < 1e-6


def _lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def cladder() -> Iterator[Story]:
    """A third of its 28 stories, chosen by hash, is held out of all tuning."""
    folder = public_data("cladder")
    files = {
        f"test-generate-{name}": "test-model-meta"
        for name in ("easy", "hard", "anti", "non", "det")
    } | {"cladder-v1-q-balanced": "cladder-v1-meta-models"}
    found = []
    for questions, models in files.items():
        listed = json.loads((folder / f"{models}.json").read_bytes())
        backgrounds = {model["model_id"]: model["background"] for model in listed}
        for row in json.loads((folder / f"{questions}.json").read_bytes()):
            meta = row["meta"]
            text = f"{backgrounds[meta['model_id']]} {row['given_info']} {row['question']}"
            found.append((f"{questions}:{row['question_id']}", meta, text, row["answer"]))
    for row in _rows(folder / "full_v1.5_default.csv"):
        found.append((f"full_v1.5_default:{row['id']}", row, row["prompt"], row["label"]))
    names = {meta["story_id"] for _, meta, _, _ in found}
    held_out = sorted(names, key=lambda name: hashlib.sha256(name.encode()).hexdigest())[::3]
    for key, meta, text, gold in found:
        part = "held out" if meta["story_id"] in held_out else "tuned on"
        value = meta.get("groundtruth")
        kind = f"{meta['query_type']} {meta['graph_id']}"
        yield Story(key, part, kind, text, gold, value if isinstance(value, float) else None)


def blind() -> Iterator[Story]:
    for name in ("Base", "Colored"):
        for at, row in enumerate(_rows(public_data("blind") / f"{name}_1000_examples.csv")):
            text = row["contexts"] + row["query"]
            yield Story(f"{name}:{at}", "tuned on", name, text, float(row["answers"]))


def counterbench() -> Iterator[Story]:
    for at, row in enumerate(_lines(public_data("counterbench") / "counterbench.jsonl")):
        text = f"{row['given_info']} {row['question']}"
        part = "held out" if at % 2 else "tuned on"
        yield Story(str(row["question_id"]), part, row["type"], text, row["answer"])


def _with_models(path: str, part: str = "tuned on") -> Callable[[], Iterator[Story]]:
    def stories() -> Iterator[Story]:
        for row in _lines(REPOSITORY / path):
            level = f"{part}, {row['difficulty']}" if "difficulty" in row else part
            gold = butfor.solve(row["model"], row["query"])
            yield Story(row["id"], level, row.get("kind", ""), row["text"], gold)

    return stories


SETS: dict[str, Callable[[], Iterator[Story]]] = {
    "worked": _with_models("tests/cases/worked.jsonl"),
    "cladder": cladder,
    "blind": blind,
    "counterbench": counterbench,
    "scrambled": _with_models("tests/cases/scrambled.jsonl"),
    "stories": _with_models("tests/cases/stories.jsonl"),
    "development": _with_models("benchmarks/stories/development.jsonl"),
    "unseen": _with_models("benchmarks/stories/blind.jsonl", "held out"),
}
