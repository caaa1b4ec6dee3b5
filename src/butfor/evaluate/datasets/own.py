"""A user's own set, which needs only a text and an answer in each row."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from butfor.errors import InputError
from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.layout import Layout, digest, split_question
from butfor.evaluate.datasets.options import Options, given_options, listed_options, option_columns
from butfor.evaluate.datasets.records import Record, Source, fold
from butfor.evaluate.question import Question
from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, Kind, StatedAnswer
from butfor.methods.base import INSTRUCTIONS
from butfor.model.suggestions import quote

TEXTS = ("question", "text", "prompt", "input")
ANSWERS = ("answer", "gold", "correct_answer", "gold_answer", "label", "target", "answers")
CONTEXTS = ("context", "story", "background", "passage", "text")

_USED = ("id", "family", "format", "options", "choices", "instruction")
_ANNOTATIONS = ("derivation", "explanation", "hcr")
_NO_ANSWER = (*cells.MISSING, "?", "-")
_SPECIAL = {"undetermined": UNDETERMINED, "contradictory": CONTRADICTORY}
_OFFERS = {
    Kind.RANGE: "If the facts only narrow it to a range, give the lowest and highest values.",
    Kind.UNDETERMINED: 'If the facts do not settle it, answer "undetermined".',
    Kind.CONTRADICTORY: 'If the facts conflict, answer "contradictory".',
}
_SMALL = 0.01
_FIGURES = "Give a number, to at least three significant figures."
_RANGE = re.compile(r"\[(.{1,30}), ?(.{1,30})\]|(.{1,30}?)(?: to | ?[-\N{EN DASH}] ?)(.{1,30})")
_ASKS_AMOUNT = re.compile(r"\b(?:what|how|compute|calculate|estimate|find|give)\b", re.IGNORECASE)


class _OwnSet:
    """Reads a row in the light of the whole file, which shows what a bare 1 means."""

    def __init__(self, source: Source, notes: list[str]) -> None:
        self.source, self.notes = source, notes
        self.records = [record for record in source.records if not record.problem]
        self.names = {name for record in self.records for name in record.fields}
        self.answer = next(name for name in ANSWERS if name in self.names)

    def __call__(self, record: Record) -> Question:
        context, question, used = _wording(record)
        options = self._options(record, question)
        form, gold = self._gold(record, question, options)
        if form is Form.CHOICE and not _declared_form(record) and self._several_are_right:
            form = Form.CHOICES
        if form not in (Form.CHOICE, Form.CHOICES):
            options = None
        kept = (*_ANNOTATIONS, *(("model", "query") if {"model", "query"} <= self.names else ()))
        skipped = {*_USED, *kept, *used, self.answer}
        skipped.update(option_columns(record).values() if options else ())
        skipped.update(["form"] if _declared_form(record) else ())
        metadata = cells.metadata(record.row, skip=skipped)
        return Question(
            record.id("id"),
            question,
            form,
            gold,
            context,
            self._family(record, context),
            options.texts if options else (),
            options.labels if options else (),
            None if record.first("instruction") is None else record.text("instruction"),
            metadata={
                _column(name): cells.typed(value) if self.source.delimiter else value
                for name, value in metadata.items()
            },
            annotations={name: record.first(name) for name in kept if record.first(name)},
        )

    def _family(self, record: Record, context: str) -> str:
        if record.first("family") is not None:
            return record.id("family")
        return digest(context) if context in self._shared_contexts else ""

    def _options(self, record: Record, question: str) -> Options | None:
        answer = record.first(self.answer)
        if options := given_options(record, question):
            # Columns `a` and `b` beside a plain yes are something else.
            is_verdict = cells.plain(answer) in cells.VERDICTS and options.named(answer) is None
            return None if is_verdict and "a" in record.fields else options
        # Letters in a text mark options only if the answer could be one of them.
        listed = listed_options(question)
        if listed and re.fullmatch(r"\(?[a-mo-x]\)?", cells.plain(answer)):
            return listed
        return listed if listed and listed.named(listed.parts(answer)[0]) is not None else None

    def _gold(
        self, record: Record, question: str, options: Options | None
    ) -> tuple[Form, StatedAnswer]:
        answer, form = _unpacked(record.first(self.answer)), _declared_form(record)
        said = cells.plain(answer)
        is_option = options is not None and options.named(answer) is not None
        if answer is None or answer == [] or (said in _NO_ANSWER and not is_option):
            raise InputError("it has no answer")
        if said in _SPECIAL and not is_option and form is not Form.TEXT:
            usual = Form.NUMBER if _asks_amount(question) else Form.YES_NO
            return form or (Form.CHOICE if options else usual), _SPECIAL[said]
        if options and form in (None, Form.CHOICE, Form.CHOICES):
            chosen = options.chosen(answer, self._first_option)
            return form or Form.CHOICE, StatedAnswer.option(*chosen)
        if form in (Form.CHOICE, Form.CHOICES):
            raise InputError("it is a choice, but has no options")
        if form is Form.YES_NO or (not form and (said in cells.VERDICTS or self._is_binary)):
            return Form.YES_NO, cells.verdict(answer)
        if form is not Form.TEXT and (amount := _amount(answer, self.source.delimiter)):
            return Form.NUMBER, amount
        if form is Form.NUMBER:
            raise InputError(f"its answer {quote(str(answer))} is not a number or a range")
        texts = cells.as_list(answer) or [answer]
        return Form.TEXT, StatedAnswer.text(*(str(text).strip() for text in texts))

    @cached_property
    def _is_binary(self) -> bool:
        """Whether 1 and 0 stand for yes and no."""
        answered = [record for record in self.records if record.first(self.answer) is not None]
        if any(cells.number(record.first(self.answer)) not in (0, 1) for record in answered):
            return False
        if any(_asks_amount(str(record.first(*TEXTS))) for record in answered):
            return False
        self.notes.append("Its answers 1 and 0 are read as yes and no; a `form` column overrules.")
        return True

    @cached_property
    def _choices(self) -> list[tuple[Options, list[object]]]:
        found = []
        for record in self.records:
            with suppress(InputError):
                if options := self._options(record, str(record.first(*TEXTS))):
                    found.append((options, options.parts(_unpacked(record.first(self.answer)))))
        return found

    @cached_property
    def _several_are_right(self) -> bool:
        return any(len(parts) > 1 for _, parts in self._choices)

    @cached_property
    def _first_option(self) -> int:
        numbers = {
            cells.number(part)
            for options, parts in self._choices
            for part in parts
            if options.named(part) is None
        } - {None}
        first = 0 if 0 in numbers else 1
        if numbers:
            self.notes.append(f"Its answers are read as options counted from {first}.")
        return first

    @cached_property
    def _shared_contexts(self) -> set[str]:
        contexts = Counter(_wording(each)[0] for each in self.records if each.first(*TEXTS))
        # A preamble that every row has makes no family.
        shared = {context for context, count in contexts.items() if 1 < count < contexts.total()}
        return shared - {""}


def _wording(record: Record) -> tuple[str, str, set[str]]:
    """The context, the question, and the columns that they came from."""
    asking = next((name for name in TEXTS if record.first(name) is not None), None)
    if asking is None:
        raise InputError("it has no text")
    question = record.text(asking)
    telling = next((name for name in CONTEXTS if name != asking and record.first(name)), None)
    used = {asking, *(name for name in (*TEXTS, *CONTEXTS) if record.first(name) is None)}
    if telling and not record.text(telling).endswith(question):
        return record.text(telling), question, used | {telling}
    if telling:
        return record.text(telling).removesuffix(question).rstrip(), question, used | {telling}
    # Parted only at a blank line, the text is put to an llm exactly as it was written.
    context, _, _ = question[: max(0, question.rfind("?"))].rpartition("\n\n")
    if listed_options(context):
        context = ""
    return context, question[len(context) :].removeprefix("\n\n"), used


def _declared_form(record: Record) -> Form | None:
    """A `form` column may well mean something else, such as a questionnaire's version."""
    forms = {fold(form): form for form in Form}
    return forms.get(fold(str(record.first("form"))))


def _unpacked(answer: Any) -> Any:
    """An answer in the fields of a generated item's, as it would be written plainly."""
    if not isinstance(answer, dict):
        return answer
    if answer.get("status") == "contradictory":
        return "contradictory"
    for name in ("choice", "verdict", "value", "text"):
        if answer.get(name) is not None:
            return answer[name]
    if answer.get("low") is not None and answer.get("high") is not None:
        return f"{answer['low']} to {answer['high']}"
    raise InputError("its answer has no `verdict`, `value`, `choice`, or `low` and `high`")


def _amount(answer: object, delimiter: str) -> StatedAnswer | None:
    if (value := cells.number(answer, delimiter)) is not None:
        return StatedAnswer.number(value)
    if not (match := _RANGE.fullmatch(cells.plain(answer))):
        return None
    first, last = (end.strip() for end in match.groups() if end)
    unit = "%" if last.endswith("%") and not first.endswith("%") else ""
    low, high = cells.number(first + unit, delimiter), cells.number(last, delimiter)
    return None if low is None or high is None or low > high else StatedAnswer.range(low, high)


def _asks_amount(text: str) -> bool:
    return bool(_ASKS_AMOUNT.search(split_question(text[: text.rfind("?") + 1] or text)[1]))


def _column(name: str) -> str:
    """Those that the report looks for are spelled its way."""
    return fold(name) if fold(name) in ("edit", "noise", "task", "nodes") else name.strip()


def with_offers(questions: list[Question]) -> list[Question]:
    """An open answer that one question needs is offered by all of its form, so as to hide which."""
    needed = {(each.form, each.gold.kind) for each in questions}
    sizes = (max(abs(each.gold.low or 0), abs(each.gold.high or 0)) for each in questions)
    # Three decimal places would leave little or nothing of a small gold.
    usual = INSTRUCTIONS | ({Form.NUMBER: _FIGURES} if any(0 < s < _SMALL for s in sizes) else {})

    def offering(question: Question) -> Question:
        offers = [offer for kind, offer in _OFFERS.items() if (question.form, kind) in needed]
        instruction = " ".join((usual[question.form], *offers))
        if question.instruction is not None or instruction == INSTRUCTIONS[question.form]:
            return question
        return replace(question, instruction=instruction)

    return list(map(offering, questions))


def stray_texts(questions: list[Question]) -> list[Question]:
    """Free-text answers that are so rare in their set that they may be slips of typing."""
    texts = [question for question in questions if question.gold.kind is Kind.TEXT]
    return texts if 4 * len(texts) <= len(questions) else []


def own_layout(source: Source, names: set[str]) -> Layout:
    for wanted, shown in ((TEXTS, "text"), (ANSWERS, "answer")):
        if not names.intersection(wanted):
            listed = ", ".join(map(quote, sorted(names)[:12])) or "none"
            raise InputError(
                f"{source.path} is not a set of questions that butfor knows. Your own needs the "
                f"columns `text` and `answer`, and it has no `{shown}`; it has {listed}"
            )
    return Layout("own", "", prepare=_OwnSet)
