"""The unit of work: one method and one llm on all the questions."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from butfor.errors import InputError, LimitError, ModelError
from butfor.evaluate.question import Question
from butfor.evaluate.run import FORMAT, NO_LLM, Record
from butfor.evaluate.scoring import score
from butfor.evaluate.settings import Settings
from butfor.evaluate.shots import Shots
from butfor.llm.backend import Llm
from butfor.llm.conversation import Conversation, in_lists
from butfor.llm.driver import Done, Driver
from butfor.llm.messages import Unusable
from butfor.llm.refusals import why_unanswered
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore
from butfor.methods.base import Method, Options, Problem, Result

Keep: TypeAlias = Callable[[int, Record], None]
"""Takes each row as it ends, after the index of its question."""


@dataclass(frozen=True)
class Work:
    llm: Llm | None
    method: Method
    questions: Sequence[Question]
    settings: Settings
    repeat: int = 0

    def problems(self, questions: Iterable[Question]) -> Iterator[Problem]:
        """What the method may see of these."""
        shots = Shots(self.settings)
        seen = {"context": not self.settings.options.no_context, "annotations": self.method.oracle}
        return (replace(each.problem(**seen), examples=shots.before(each)) for each in questions)


@dataclass
class Performed:
    rows: int = 0
    """Without those that still wait for a reply."""
    calls: int = 0
    reused: int = 0
    needed: int = 0
    unfinished: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    halted: bool = False
    """Whether the llm should be asked nothing more."""

    @classmethod
    def join(cls, parts: Iterable[Performed]) -> Performed:
        whole = cls()
        for part in parts:
            whole.rows += part.rows
            whole.calls += part.calls
            whole.reused += part.reused
            whole.needed += part.needed
            whole.unfinished = list(dict.fromkeys(whole.unfinished + part.unfinished))
            whole.warnings = list(dict.fromkeys(whole.warnings + part.warnings))
            whole.halted |= part.halted
        return whole


def perform(work: Work, store: ReplyStore, limits: Limits, keep: Keep) -> Performed:
    assert work.llm
    options, driver, rows = work.settings.options, Driver(work.llm, store, limits), 0
    attempts = (attempt(work.method, each, options) for each in work.problems(work.questions))
    label = f"{work.llm.name}, {work.method.name}"
    for done in driver.run(attempts, len(work.questions), label, work.repeat):
        keep(done.index, record_of(work, done))
        rows += 1
    return Performed(
        rows,
        driver.calls,
        driver.reused,
        driver.needed,
        [driver.unfinished] if driver.unfinished else [],
        driver.warnings,
        driver.halted,
    )


def attempt(method: Method, problem: Problem, options: Options) -> Conversation[Result]:
    """The method's conversation, held to its number of calls. One problem cannot stop a run."""
    try:
        solving = method.solve(problem, options)
        if isinstance(solving, Result):
            return solving
        conversation, heard, left = in_lists(solving), None, method.calls(options)
        while True:
            requests = conversation.send(heard)
            if (left := left - len(requests)) < 0:
                limit = method.calls(options)
                raise Unusable(f"the method went past its limit of {limit} calls", "failed")
            heard = yield requests
    except StopIteration as end:
        result: Result = end.value
        return result
    except (ModelError, LimitError) as error:
        raise Unusable(str(error)) from None
    except (Unusable, InputError):
        raise
    except Exception as error:
        if os.environ.get("BUTFOR_DEBUG"):
            raise
        raise Unusable(f"the method broke: {type(error).__name__}: {error}", "failed") from None


def record_of(work: Work, done: Done[Result]) -> Record:
    question, settings = work.questions[done.index], work.settings
    result = done.value or Result(None, failure=done.failure)
    answer, labels = result.answer, question.problem().option_labels
    gold = question.gold_by(settings.gold)
    marks = score(answer, gold, settings.tolerance, question.form)
    outcome, reason = "right" if marks.correct else "wrong", None
    if answer is None:
        failure = why_unanswered(result.failure, done.exchanges)
        outcome, reason = failure.outcome, failure.reason
    replies = [exchange.reply for exchange in done.exchanges]
    row: dict[str, Any] = {
        "format": FORMAT,
        "item": question.id,
        "family": question.family,
        "llm": work.llm.name if work.llm else NO_LLM,
        "method": work.method.name,
        "repeat": work.repeat,
        "outcome": outcome,
        "correct": int(marks.correct),
        "form": question.form.value,
        "answer": answer.written(labels) if answer else None,
        "answer_kind": answer.kind.value if answer else None,
        "gold": gold.written(labels),
        "gold_kind": gold.kind.value,
        "options": len(question.options),
        "calls": len(replies),
        "prompt_tokens": sum(reply.prompt_tokens for reply in replies),
        "completion_tokens": sum(reply.completion_tokens for reply in replies),
        "tokens": sum(reply.tokens for reply in replies),
        "reason": reason,
        **marks.fields,
    }
    _extend(row, question.metadata, "item_")
    _extend(row, result.fields, "method_")
    return Record.of(row, result.steps, done.exchanges)


_SCORES = frozenset({"error", "overclaimed", "partial", "exact_match", "f1", "rouge_l"})


def _extend(row: dict[str, Any], columns: Mapping[str, Any], prefix: str) -> None:
    for name, value in columns.items():
        finite = value if value == value and value not in (float("inf"), float("-inf")) else None
        row[prefix + name if name in row or name in _SCORES else name] = finite
