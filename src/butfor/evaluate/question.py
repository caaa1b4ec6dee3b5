"""One question of any data set, with its gold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, StatedAnswer
from butfor.methods.base import INSTRUCTIONS, Problem, Scalar
from butfor.model.answer import Status
from butfor.model.item import Gold, Item

ORIGINAL = "none"
"""The `noise` or the `edit` of a question that has had neither."""


@dataclass(frozen=True)
class Question:
    id: str
    question: str
    form: Form
    gold: StatedAnswer
    context: str = ""
    family: str = ""
    """Questions of one family are not independent. By default each is its own."""
    options: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    """Given only when `question` lists the options itself: the labels that it uses."""
    instruction: str | None = None
    """`None` takes the usual one for the form."""
    clean_gold: StatedAnswer | None = None
    """The gold before noise."""
    metadata: Mapping[str, Scalar] = field(default_factory=dict)
    """Columns for the results."""
    annotations: Mapping[str, Any] = field(default_factory=dict)
    """JSON values for oracle methods and reports: `model`, `query`, `derivation` and so on."""
    item: Item | None = None

    def __post_init__(self) -> None:
        if not self.family:
            object.__setattr__(self, "family", self.id)

    @property
    def is_generated(self) -> bool:
        """Whether it is an item of `butfor generate`, or a variant of one."""
        return "clean_model" in self.annotations

    @property
    def file(self) -> str:
        """The file that it came from, if it was read as part of a folder."""
        name = str(self.metadata.get("file"))
        return name if self.id.startswith(f"{name}:") else ""

    def gold_by(self, kind: str) -> StatedAnswer:
        """`stated` or `clean`. A question with no noise has only the one gold."""
        return (self.clean_gold if kind == "clean" else None) or self.gold

    def gold_as_asked(self, kind: str = "stated") -> StatedAnswer:
        """As a reply should give it: a generated item asks for three decimal places."""
        gold = self.gold_by(kind)
        if not self.is_generated or gold.low is None or gold.high is None:
            return gold
        # Adding zero turns -0.0 into 0.0.
        return StatedAnswer.range(round(gold.low, 3) + 0.0, round(gold.high, 3) + 0.0)

    def problem(self, *, context: bool = True, annotations: bool = False) -> Problem:
        """What a method may see."""
        return Problem(
            self.context if context else "",
            self.question,
            self.form,
            self.options,
            INSTRUCTIONS[self.form] if self.instruction is None else self.instruction,
            self.labels,
            annotations=self.annotations if annotations else {},
        )

    @classmethod
    def from_item(cls, item: Item) -> Question:
        """Its problem's text is the item's, letter for letter."""
        parts = item.text.rsplit("\n\n", 2)
        context, question, instruction = parts if len(parts) == 3 else ("", item.text, "")
        form, labels = Form(item.form), Problem("", "", Form.CHOICE, item.options).option_labels
        listing = Problem("", "", form, item.options).asked
        if question.endswith(listing):
            question, labels = question.removesuffix(listing), ()
        gold, clean = (_stated(each, item) for each in (item.answer, item.clean.answer))
        metadata: dict[str, Scalar] = {
            "noise": "+".join(sorted(each.type for each in item.noise)) or ORIGINAL,
            "noise_count": len(item.noise),
            "severity": max((each.severity for each in item.noise), default=0.0),
            "answer_changed": int(str(gold) != str(clean)),
            "status": item.answer.status.value,
            "task": item.task,
            "domain": item.domain,
            "grounding": item.grounding,
            "shape": item.shape,
            "nodes": item.nodes,
        }
        annotations = {
            "model": item.model,
            "query": item.query,
            "option_queries": list(item.option_queries),
            "clean_model": item.clean.model,
            "clean_query": item.clean.query,
        }
        return cls(
            id=item.id,
            question=question,
            form=form,
            gold=gold,
            context=context,
            family=item.family,
            options=item.options,
            labels=labels,
            instruction=instruction,
            clean_gold=clean,
            metadata=metadata,
            annotations=annotations,
            item=item,
        )

    def to_row(self) -> dict[str, Any]:
        """Everything but the item, as JSON values."""
        row = {name: value for name, value in vars(self).items() if name != "item"}
        clean = self.clean_gold and self.clean_gold.to_row()
        return row | {"gold": self.gold.to_row(), "clean_gold": clean}

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Question:
        known = {name: row[name] for name in cls.__dataclass_fields__ if name in row}
        converted: dict[str, Any] = {
            "form": Form(row["form"]),
            "gold": StatedAnswer.from_row(row["gold"]),
            "clean_gold": row["clean_gold"] and StatedAnswer.from_row(row["clean_gold"]),
            "options": tuple(row["options"]),
            "labels": tuple(row["labels"]),
        }
        return cls(**known | converted)


def _stated(gold: Gold, item: Item) -> StatedAnswer:
    if gold.status is Status.CONTRADICTORY:
        return CONTRADICTORY
    if item.form == Form.NUMBER and gold.value is not None:
        return StatedAnswer.number(gold.value)
    if item.form == Form.NUMBER and gold.low is not None and gold.high is not None:
        return StatedAnswer.range(gold.low, gold.high)
    if gold.choice in item.options:
        return StatedAnswer.option(item.options.index(gold.choice))
    return StatedAnswer.verdict(gold.verdict == "yes") if gold.verdict else UNDETERMINED
