"""What a study is given, and its one run."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from butfor.evaluate.question import Question
from butfor.evaluate.run import Record
from butfor.evaluate.runner import Summary, evaluate
from butfor.evaluate.settings import Settings
from butfor.llm.backend import Llm
from butfor.llm.settings import Limits, check_range
from butfor.llm.store import ReplyStore
from butfor.methods.base import Method, Scalar
from butfor.report.run.results import Results

MOST_ITEMS = 100_000


@dataclass(frozen=True)
class Attempt:
    """One row of results, with all that led to it."""

    question: Question
    row: Mapping[str, Any]
    steps: Mapping[str, Any]
    working: str
    """The last reply, and if that is only a line, the one before it."""


@dataclass(frozen=True)
class Marks:
    fields: Mapping[str, Scalar]
    """More columns for the results."""
    steps: Mapping[str, Any] = field(default_factory=dict)
    """More steps for the transcript, where a reader can check the marking."""


Marker: TypeAlias = Callable[[Attempt], Marks]


class NoResults(Exception):
    """The run was a dry one, or has had no reply yet."""


@dataclass
class Lab:
    options: Namespace
    folder: Path
    llms: Sequence[Llm]
    settings: Settings
    limits: Limits
    tell: Callable[[str], object]
    notices: list[str] = field(default_factory=list)
    summary: Summary | None = None
    results: Results | None = None

    @property
    def seed(self) -> int:
        return self.settings.seed

    def size(self, default: int) -> int:
        check_range("-n", self.options.limit, 1, MOST_ITEMS)
        return int(self.options.limit or default)

    def warn(self, sentence: str) -> None:
        """Said before any call is paid for, and again in the report."""
        self.tell(sentence)
        self.notices.append(sentence)

    def run(
        self,
        questions: Sequence[Question],
        methods: Sequence[Method],
        llms: Sequence[Llm] | None = None,
        mark: Marker | None = None,
    ) -> Results:
        """Every method on every question. A folder holds one run, so a study calls this once."""
        asked = self.llms if llms is None else llms
        amend = partial(_add_marks, mark) if mark else None
        self.summary = evaluate(
            questions, self.folder, asked, methods, self.settings, self.limits, amend=amend
        )
        if not self.summary.rows:
            raise NoResults
        self.results = Results([self.summary.run], {each.id: each for each in questions})
        return self.results


def _add_marks(mark: Marker, record: Record, question: Question, store: ReplyStore) -> None:
    """The marks go in the run's own files, so that `butfor audit` can use them."""
    calls, steps = record.transcript["calls"], record.transcript["steps"]
    texts = [reply.text.strip() for call in calls[-2:] if (reply := store.get(call["key"]))]
    working = texts[-1] if texts and "\n" in texts[-1] else "\n".join(texts)
    marks = mark(Attempt(question, record.result, steps, working))
    record.result.update(marks.fields)
    steps.update(marks.steps)
