"""What became of the documents and the items of `butfor probe`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from butfor.audit.shortcuts import Shortcuts
from butfor.evaluate.question import Question
from butfor.llm.stated import letter
from butfor.report.page import Block, Folded, Heading, Notice, Verbatim, page, terminal_text
from butfor.report.shortcuts import shortcut_blocks, shortcut_fields, summary
from butfor.report.tables import Cell, Table

FORMAT = 1

_MOST_SHOWN = 200


@dataclass(frozen=True)
class Tally:
    """The items of one task."""

    ordered: int
    kept: int
    rejected: Mapping[str, int]

    @property
    def waiting(self) -> int:
        return self.ordered - self.kept - sum(self.rejected.values())


@dataclass(frozen=True)
class Account:
    writer: str
    checker: str
    after: str | None
    documents: int
    skipped: Sequence[Mapping[str, str]]
    """The `source`, `reason` and `detail` of each document that was left out."""
    tallies: Mapping[str, Tally]
    questions: Sequence[Question]
    passages: Mapping[str, Sequence[str]]
    """For each question's id, its source and then the passages."""
    shortcuts: Shortcuts | None
    calls: int
    reused: int
    needed: int
    unfinished: Sequence[str]
    warnings: Sequence[str]

    def fields(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "finished": not self.unfinished,
            "unfinished": self.unfinished,
            "written_by": self.writer,
            "checked_by": self.checker,
            "after": self.after,
            "documents": self.documents,
            "skipped": self.skipped,
            "items": len(self.questions),
            "tasks": {
                task: asdict(tally) | {"waiting": tally.waiting}
                for task, tally in self.tallies.items()
            },
            "positions": self._positions(),
            "shortcuts": self.shortcuts and shortcut_fields(self.shortcuts),
            "calls": self.calls,
        }

    def terminal(self) -> str:
        blocks = list(self._counts())
        if self.shortcuts:
            blocks.append(" ".join((summary(self.shortcuts), *self.shortcuts.notes)))
        return terminal_text(blocks)

    def html(self) -> str:
        blocks = list(self._counts())
        if self.skipped:
            rows: list[list[Cell]] = [[*each.values()] for each in self.skipped[:_MOST_SHOWN]]
            heads = ["Document", "Reason", "Detail"]
            blocks.append(Table("Documents left out", heads, rows, _more(self.skipped), labels=3))
        if self.shortcuts:
            blocks += [Heading("Shortcuts"), *shortcut_blocks(self.shortcuts), Heading("Items")]
            blocks += [*map(self._item, self.questions[:_MOST_SHOWN]), *_more(self.questions)]
        return page("Fresh questions", blocks, f"Written by {self.writer}")

    def _counts(self) -> Iterator[Block]:
        reasons = Counter(each["reason"] for each in self.skipped).most_common()
        left_out = ", ".join(f"{count:,} {reason}" for reason, count in reasons)
        yield (
            f"Documents: {self.documents:,} used"
            + (f", dated after {self.after}" if self.after else "")
            + (f"; left out: {left_out}." if left_out else ".")
        )
        yield Table("Items", ["", *map(str.capitalize, self.tallies), "All"], list(self._rows()))
        if not self.questions:
            return
        places = ", ".join(f"{label} {count:,}" for label, count in self._positions().items())
        yield f"Right options by place: {places}."
        checker = "the same llm" if self.checker == self.writer else self.checker
        yield Notice(
            f"The items are model-written, by {self.writer}, and checked by {checker}. Only those "
            "that the checker answered rightly are kept, so its own score on them is inflated."
        )

    def _rows(self) -> Iterator[list[Cell]]:
        tallies = list(self.tallies.values())
        counts = {"Asked for": [each.ordered for each in tallies]}
        for reason in tallies[0].rejected:
            counts[f"Rejected: {reason}"] = [each.rejected[reason] for each in tallies]
        counts["Waiting for a reply"] = [each.waiting for each in tallies]
        counts["Kept"] = [each.kept for each in tallies]
        for label, row in counts.items():
            if any(row) or label == "Kept":
                yield [label, *row, sum(row)]

    def _positions(self) -> dict[str, int]:
        right = Counter(place for each in self.questions for place in each.gold.options)
        widest = max((len(each.options) for each in self.questions), default=0)
        return {letter(place): right[place] for place in range(widest)}

    def _item(self, question: Question) -> Block:
        source, *passages = self.passages[question.id]
        problem = question.problem()
        key = f"Answer: {question.gold.written(problem.option_labels)}"
        quoted = (f"From {source}: {passage}" for passage in passages)
        return Folded(
            f"{question.id}: {question.question}", [Verbatim(problem.story), key, *quoted]
        )


def _more(shown: Sequence[object]) -> list[str]:
    left = len(shown) - _MOST_SHOWN
    return [f"The files beside this page list {left:,} more."] if left > 0 else []
