"""A run's folder: what is written there, and how it is read back."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

from butfor.errors import InputError
from butfor.evaluate.question import Question
from butfor.files import PathLike, check_format, read_lines, read_text, replacing, write_file
from butfor.llm.messages import Ending, Exchange, Reply, Request
from butfor.llm.store import read_exchanges

FORMAT = 1
NO_LLM = "none"
"""In the results of a method that asks no llm."""
FILES = ("settings.json", "questions.jsonl", "results.jsonl", "transcripts.jsonl", "report.html")

RowKey: TypeAlias = tuple[str, str, str, int]
"""Item, llm, method and repeat."""
_ROW_KEY = ("item", "llm", "method", "repeat")
_SETTINGS = {"butfor", "llms", "methods", "gold", "tolerance"}
_ENCODER = json.JSONEncoder(default=str)


@dataclass(frozen=True)
class Record:
    """A row of results and its row of transcripts."""

    result: dict[str, Any]
    transcript: dict[str, Any]

    @classmethod
    def of(
        cls, result: dict[str, Any], steps: Mapping[str, Any], exchanges: Sequence[Exchange]
    ) -> Record:
        calls: list[dict[str, Any]] = []
        for each in exchanges:
            calls.append({"step": each.request.step, "key": each.key})
            if each.reply.ending is Ending.FAILED:  # The store may not have it.
                calls[-1] |= {"messages": each.request.messages, "reason": each.reply.reason}
        key = {name: result[name] for name in _ROW_KEY}
        return cls(result, {"format": FORMAT, **key, "steps": dict(steps), "calls": calls})


@dataclass(frozen=True)
class Transcript:
    steps: Mapping[str, Any]
    exchanges: Sequence[Exchange]


class Run:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)

    @cached_property
    def settings(self) -> dict[str, Any]:
        path = self.folder / "settings.json"
        if not path.is_file():
            raise InputError(f"{self.folder} is not a run: it has no settings.json")
        settings = _checked(read_text(path), str(path))
        if not settings.keys() >= _SETTINGS:
            raise InputError(f"{path} is not the settings of a run")
        return settings

    def results(self) -> list[dict[str, Any]]:
        return list(map(_Sharing(), self._rows("results.jsonl")))

    def questions(self) -> dict[str, Question]:
        questions, shared = {}, _Sharing()
        with self._reading("questions.jsonl") as rows:
            for row in map(shared, rows):
                columns = {name: shared(row[name]) for name in ("metadata", "annotations")}
                questions[row["id"]] = Question.from_row(row | columns)
        return questions

    def transcripts(self, wanted: Collection[RowKey] | None = None) -> dict[RowKey, Transcript]:
        with self._reading("transcripts.jsonl") as written:
            keyed = (((r["item"], r["llm"], r["method"], r["repeat"]), r) for r in written)
            rows = {key: row for key, row in keyed if wanted is None or key in wanted}
            keys = {call["key"] for row in rows.values() for call in row["calls"]}
            stored = {each.key: each for each in read_exchanges(self.folder, keys)}
            return {
                key: Transcript(row["steps"], [_exchange(call, stored) for call in row["calls"]])
                for key, row in rows.items()
            }

    def check_free(self) -> None:
        """Refuse a folder in which a run would replace someone else's files."""
        taken = [name for name in (*FILES, "replies.jsonl") if (self.folder / name).exists()]
        if "settings.json" in taken:
            _ = self.settings
        elif taken and next(read_exchanges(self.folder), None) is None:
            raise InputError(
                f"{self.folder} is not a run, and its {taken[0]} would be replaced; "
                "choose another folder"
            )

    def write_settings(self, settings: Mapping[str, Any]) -> None:
        self.settings = {"format": FORMAT, **settings}
        write_file(self.folder / "settings.json", json.dumps(self.settings, indent=2) + "\n")

    def write(self, questions: Iterable[Question], lines: Iterable[tuple[bytes, bytes]]) -> None:
        """`lines` are those of the results, each with its transcript."""
        with replacing(self.folder / "questions.jsonl") as write:
            for question in questions:
                write(f"{_ENCODER.encode({'format': FORMAT} | question.to_row())}\n".encode())
        with (
            replacing(self.folder / "results.jsonl") as write_result,
            replacing(self.folder / "transcripts.jsonl") as write_transcript,
        ):
            for result, transcript in lines:
                write_result(result)
                write_transcript(transcript)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Iterator[dict[str, Any]]]:
        try:
            yield self._rows(name)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{self.folder / name} is damaged: {error!r}") from None

    def _rows(self, name: str) -> Iterator[dict[str, Any]]:
        path = self.folder / name
        if not path.exists() and not self.settings.get("finished"):
            raise InputError(
                f"the run in {self.folder} has no results yet; run its command again, with "
                "--token-budget 0 to score only the replies so far"
            )
        for number, line in enumerate(read_lines(path), 1):
            if line.strip():
                yield _checked(line, f"{path}, line {number}")


class _Sharing(dict[str, str]):
    """Names and many values recur from row to row, and their copies would be most of the memory."""

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        one = self.setdefault
        return {one(k, k): one(v, v) if type(v) is str else v for k, v in row.items()}


def _checked(text: str, place: str) -> dict[str, Any]:
    try:
        row: dict[str, Any] = json.loads(text)
        version = row["format"]
    except (ValueError, RecursionError, KeyError, TypeError):
        raise InputError(f"{place}: this is damaged, or is not part of a run") from None
    check_format(place, version, FORMAT)
    return row


def _exchange(call: Mapping[str, Any], stored: Mapping[str, Exchange]) -> Exchange:
    if "reason" not in call and (exchange := stored.get(call["key"])):
        return replace(exchange, request=replace(exchange.request, step=call["step"]))
    reply = Reply(ending=Ending.FAILED, reason=call.get("reason", "the store has lost this reply"))
    return Exchange(Request(call.get("messages", ()), call["step"]), reply, call["key"])
