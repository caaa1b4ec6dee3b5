"""The story sets that the reader is scored on, each as plain text and a way to judge an answer."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import butfor
from benchmarks.public_data import REPOSITORY, public_data
from butfor.evaluate import datasets
from butfor.evaluate.question import Question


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


def _published(folder: str, file: str) -> Iterator[tuple[Question, str]]:
    """Each question, and its text on one line, as the set prints it."""
    for question in datasets.load(public_data(folder) / file).questions:
        yield question, f"{question.context} {question.question}"


def cladder() -> Iterator[Story]:
    """A third of its 28 stories, chosen by hash, is held out of all tuning."""
    files = [f"test-generate-{name}.json" for name in ("easy", "hard", "anti", "non", "det")]
    files += ["cladder-v1-q-balanced.json", "full_v1.5_default.csv"]
    found = [(Path(file).stem, *each) for file in files for each in _published("cladder", file)]
    names = {question.family for _, question, _ in found}
    held_out = sorted(names, key=lambda name: hashlib.sha256(name.encode()).hexdigest())[::3]
    for file, question, text in found:
        part = "held out" if question.family in held_out else "tuned on"
        value = question.annotations.get("groundtruth")
        published = value if isinstance(value, float) else None
        kind = f"{question.metadata['query_type']} {question.metadata['graph_id']}"
        yield Story(f"{file}:{question.id}", part, kind, text, str(question.gold), published)


def blind() -> Iterator[Story]:
    for name in ("Base", "Colored"):
        for at, (question, text) in enumerate(_published("blind", f"{name}_1000_examples.csv")):
            yield Story(f"{name}:{at}", "tuned on", name, text, question.gold.value)


def counterbench() -> Iterator[Story]:
    for at, (question, text) in enumerate(_published("counterbench", "counterbench.jsonl")):
        part = "held out" if at % 2 else "tuned on"
        yield Story(question.id, part, question.metadata["type"], text, str(question.gold))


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
