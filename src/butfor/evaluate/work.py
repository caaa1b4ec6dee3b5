"""The unit of work: one method and one llm on some questions. It can be sent to another process."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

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
from butfor.llm.scripted import ScriptedLlm
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore
from butfor.methods.base import Method, Options, Problem, Result


@dataclass(frozen=True)
class Work:
    llm: Llm | None
    method: Method
    questions: Sequence[Question]
    settings: Settings
    repeat: int = 0

    @property
    def llm_name(self) -> str:
        return self.llm.name if self.llm else NO_LLM

    def split(self, size: int) -> Iterator[Work]:
        for start in range(0, len(self.questions), size):
            yield replace(self, questions=self.questions[start : start + size])


@dataclass
class Performed:
    records: list[Record] = field(default_factory=list)
    """In the order of the questions, without those that still wait for a reply."""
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
            whole.records += part.records
            whole.calls += part.calls
            whole.reused += part.reused
            whole.needed += part.needed
            whole.unfinished = list(dict.fromkeys(whole.unfinished + part.unfinished))
            whole.warnings = list(dict.fromkeys(whole.warnings + part.warnings))
            whole.halted |= part.halted
        return whole


def perform(work: Work, store: ReplyStore, limits: Limits) -> Performed:
    settings, shots = work.settings, Shots(work.settings)
    seen = {"context": not settings.options.no_context, "annotations": work.method.oracle}
    problems = (replace(q.problem(**seen), examples=shots.before(q)) for q in work.questions)
    attempts = (attempt(work.method, problem, settings.options) for problem in problems)
    driver = Driver(work.llm or ScriptedLlm(""), store, limits)
    label = f"{work.llm_name}, {work.method.name}" if work.llm else work.method.name
    ended = driver.run(attempts, len(work.questions), label, work.repeat)
    records = {done.index: _record(work, done) for done in ended}
    return Performed(
        [records[index] for index in sorted(records)],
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


def _record(work: Work, done: Done[Result]) -> Record:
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
        "llm": work.llm_name,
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
