"""An item on its way from the llm to the set, and the reasons for which it may not get there."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from random import Random

from butfor.evaluate.datasets.layout import digest
from butfor.evaluate.question import Question
from butfor.llm.stated import Form, StatedAnswer
from butfor.workflows.probe.documents import Document

OPTIONS = 4


class Task(StrEnum):
    """CausalProbe's sets E, H and M."""

    EASY = "easy"
    HARD = "hard"
    MULTIPLE = "multiple"


class Reason(StrEnum):
    """In the order of the checks. An item counts under the first that it fails."""

    NO_REPLY = "no usable reply"
    DECLINED = "declined by the writer"
    MALFORMED = "malformed"
    NO_PASSAGE = "passage not in the source"
    DEPENDENT = "does not stand alone"
    GIVEN_AWAY = "answer given away"
    UNCHECKED = "no usable check"
    UNSUITABLE = "unsuitable"
    UNFAITHFUL = "context not faithful"
    UNSUPPORTED = "key not borne out by the source"
    DISAGREED = "blind pass disagrees"
    DUPLICATE = "duplicate"


@dataclass(frozen=True)
class Order:
    """A request for items of one task, from one part of a document."""

    document: Document
    text: str
    task: Task
    count: int = 1


@dataclass(frozen=True)
class Draft:
    order: Order
    context: str
    question: str
    right: tuple[str, ...]
    wrong: tuple[str, ...]
    passages: tuple[str, ...]

    @property
    def id(self) -> str:
        """From its words, so that it stays the same as documents are added."""
        words = (self.order.text, self.context, self.question, *self.right)
        return f"{self.order.task}-{digest(' '.join(words))}"

    @property
    def family(self) -> str:
        """Items from one document are not independent."""
        return digest(self.order.document.text)

    def rejected(self, reason: Reason, detail: str) -> Rejected:
        return Rejected(self.order, reason, detail.strip(), self)

    def shuffled(self, purpose: str) -> tuple[str, ...]:
        options = sorted((*self.right, *self.wrong))
        return tuple(Random(f"{purpose} {self.id}").sample(options, len(options)))

    def posed(self, options: tuple[str, ...]) -> Question:
        """As `eval` would see it, with its options in this order."""
        form = Form.CHOICES if self.order.task is Task.MULTIPLE else Form.CHOICE
        gold = StatedAnswer.option(*sorted(map(options.index, self.right)))
        return Question(self.id, self.question, form, gold, self.context, self.family, options)


@dataclass(frozen=True)
class Rejected:
    order: Order
    reason: Reason
    detail: str
    draft: Draft | None = None
