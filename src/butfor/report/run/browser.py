"""The items of a report, each with its prompts, replies and the derivation of its gold."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from butfor.errors import ButforError
from butfor.evaluate.question import Question
from butfor.evaluate.run import Run, Transcript
from butfor.report.page import render
from butfor.report.run.results import Condition, Results, Row, grouped

_CHARACTERS_AN_ITEM = 15_000
"""On average. Where transcripts are longer, fewer items are shown."""
_LONGEST_TEXT = 30_000
_LONGEST_GIST = 200
_MOST_EXCHANGES = 30


@dataclass(frozen=True)
class Extent:
    """How much goes in the browser. The figures always cover every item."""

    items: int = 2000
    derivations: int | None = None
    """The engine takes several milliseconds over each. None derives every gold shown."""

    @classmethod
    def quick(cls, items: int) -> Extent:
        """For the end of a run: a small one has all its derivations, and a large one a few."""
        return cls(derivations=None if items <= 200 else 20)


def browser(results: Results, extent: Extent) -> Markup:
    places = _sample(results, extent.items)
    transcripts = _transcripts(results, places)
    texts = _Texts()
    items = {}
    for place in places:
        items[place] = _item(results, place, transcripts, texts)
        if texts.size > _CHARACTERS_AN_ITEM * max(extent.items, Extent.items):
            break
    _add_derivations(results, items, extent.derivations, texts)
    data = {
        "conditions": [each.name for each in results.conditions],
        "items": [items[place] for place in sorted(items)],
        "texts": list(texts.numbers),
    }
    # With no `<` left in it, nothing that anyone wrote can end the script element.
    payload = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")
    total = len(results.questions)
    return render("browser.html", data=Markup(payload), shown=len(items), total=total)


class _Texts:
    """Each text is kept once and known by its number: many llms are sent the same prompt."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0

    def __call__(self, value: object) -> int:
        text = value if isinstance(value, str) else json.dumps(value, indent=1, ensure_ascii=False)
        if (excess := len(text) - _LONGEST_TEXT) > 0:
            half = _LONGEST_TEXT // 2
            text = f"{text[:half]}\n[{excess:,} characters left out]\n{text[-half:]}"
        if text not in self.numbers:
            self.numbers[text] = len(self.numbers)
            self.size += len(text)
        return self.numbers[text]


def _sample(results: Results, most: int) -> list[int]:
    """Whole families, in an order that is arbitrary but the same each time."""
    families = grouped(each.family for each in results.questions)
    order = sorted(families, key=lambda name: hashlib.sha256(ascii(name).encode()).digest())
    share = max(20, most // len(families))  # Of a large family, a part leaves room for the others.
    first = [place for name in order for place in families[name][:share].tolist()]
    rest = (place for name in order for place in families[name][share:].tolist())
    return (first if len(first) >= most else [*first, *rest])[:most]


def _key(row: Row) -> tuple[str, str, str, int]:
    return row["item"], row["llm"], row["method"], row.get("repeat", 0)


def _rows(condition: Condition, place: int) -> Iterator[tuple[Run, Row]]:
    for number in condition.by_item.get(place, ()):
        yield condition.runs[number], condition.rows[number]


def _transcripts(results: Results, places: list[int]) -> dict[Run, dict[Any, Transcript]]:
    wanted: dict[Run, set[tuple[str, str, str, int]]] = {}
    for condition in results.conditions:
        for place in places:
            for run, row in _rows(condition, place):
                wanted.setdefault(run, set()).add(_key(row))
    return {run: run.transcripts(keys) for run, keys in wanted.items()}


def _item(
    results: Results, place: int, transcripts: dict[Run, dict[Any, Transcript]], texts: _Texts
) -> dict[str, Any]:
    question = results.questions[place]
    answers = [
        {
            "by": number,
            "outcome": row["outcome"],
            "answer": row.get("answer"),
            "reason": row.get("reason"),
            "parts": [
                (name, texts(text)) for name, text in _parts(transcripts[run].get(_key(row)))
            ],
        }
        for number, condition in enumerate(results.conditions)
        for run, row in _rows(condition, place)
    ]
    return {
        "id": question.id,
        "family": question.family,
        "question": _gist(question),
        "text": texts(question.problem().text),
        "gold": results.golds[place]["gold"],
        "metadata": {name: str(v) for name, v in question.metadata.items() if v is not None},
        "parts": [(name, texts(value)) for name, value in _annotations(question)],
        "answers": answers,
    }


def _gist(question: Question) -> str:
    """After a short premise, the question alone is often the same in every item."""
    premise = question.context if len(question.context) < _LONGEST_GIST else ""
    return f"{premise} {question.question}".strip()[:_LONGEST_GIST]


def _parts(transcript: Transcript | None) -> Iterator[tuple[str, object]]:
    if transcript is None:
        return
    for exchange in transcript.exchanges[:_MOST_EXCHANGES]:
        request, reply = exchange.request, exchange.reply
        step = f" ({request.step})" if request.step and transcript.exchanges[1:] else ""
        turns = [f"[{each['role']}]\n{each['content']}" for each in request.messages]
        if turns:  # A run may be passed on without its replies, which hold the prompts too.
            yield f"Prompt{step}", "\n\n".join(turns) if turns[1:] else request.text
        if reply.reasoning:
            yield f"Reasoning{step}", reply.reasoning
        yield f"Reply{step}", reply.text or reply.reason or ""
    if (more := len(transcript.exchanges) - _MOST_EXCHANGES) > 0:
        yield "More", f"{more:,} further exchanges are in the run's transcripts.jsonl."
    for name, value in transcript.steps.items():
        is_lines = isinstance(value, list) and all(isinstance(line, str) for line in value)
        yield f"Step: {name}", "\n".join(value) if is_lines else value


def _annotations(question: Question) -> Iterator[tuple[str, object]]:
    for name, value in question.annotations.items():
        is_repeat = name.startswith("clean_") and value == question.annotations.get(name[6:])
        if value not in (None, "", []) and not is_repeat:
            yield name.replace("_", " ").capitalize(), value
    if question.clean_gold and question.clean_gold != question.gold:
        labels = question.problem().option_labels
        yield "Gold before noise", question.clean_gold.written(labels)


def _add_derivations(
    results: Results, items: dict[int, dict[str, Any]], most: int | None, texts: _Texts
) -> None:
    """Items that someone got wrong come first, since those are the ones that people look into."""

    def is_easy(place: int) -> bool:
        return all(answer["outcome"] == "right" for answer in items[place]["answers"])

    formal = [at for at in items if {"model", "query"} <= results.questions[at].annotations.keys()]
    formal = [at for at in formal if "derivation" not in results.questions[at].annotations]
    gold = results.runs[0].settings["gold"]
    for count, place in enumerate(sorted(formal, key=lambda at: (is_easy(at), at))):
        if most is None or count < most:
            derivation = _derivation(results.questions[place], gold)
        else:
            derivation = "It follows from the model and query below. `butfor report` works it out."
        items[place]["parts"].insert(0, ("Derivation", texts(derivation)))


def _derivation(question: Question, gold: str) -> str:
    from butfor.evaluate.derivation import derive

    try:
        return derive(question, gold)
    except ButforError as error:
        return f"The engine cannot work this out: {error}"
