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
from butfor.evaluate.scoring import Tolerance, score
from butfor.methods.base import stated_by_engine

LAST_ROUND = 8
_STRICT = Tolerance(absolute=1e-4, relative=1e-3)


@dataclass(frozen=True)
class Story:
    id: str
    part: str
    """The part of its set that it is reported under."""
    kind: str
    text: str
    gold: str | float | butfor.Answer | Question
    """Yes or no, a number, the whole answer of a formal model, or a question with its gold."""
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
        if isinstance(gold, Question):
            return score(
                stated_by_engine(answer, gold.form, gold.options), gold.gold, _STRICT
            ).correct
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


def quite() -> Iterator[Story]:
    """The networks of its official test split are held out of all tuning."""
    for file in sorted((public_data("quite") / "data").glob("*.json")):
        for question, text in _published("quite", f"data/{file.name}"):
            part = "held out" if question.metadata["split"] == "test" else "tuned on"
            yield Story(question.id, part, question.family, text, question)


def generated(seed: int = 2026, each: int = 25) -> Iterator[Story]:
    """Our generator's discrete items. No two of one kind of noise are of the same family."""
    for kind in ("none", "VP", "IV", "CS", "PM", "CI", "QP", "BIP"):
        noise = {"noise": kind, "noise_count": 1} if kind != "none" else {}
        seed += 1
        for item in butfor.generate(each, seed, types="binary,categorical", **noise):
            yield Story(
                item.id, f"own wording, {kind}", item.task, item.text, Question.from_item(item)
            )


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
    **{
        f"round-{number}": _with_models(
            f"benchmarks/stories/round-{number}.jsonl",
            "held out" if number == LAST_ROUND else "tuned on",
        )
        for number in range(1, LAST_ROUND + 1)
    },
    "networks": _with_models("benchmarks/stories/networks.jsonl"),
    "quite": quite,
    "generated": generated,
}
