"""The tasks `butfor/noisycausal` and `butfor/items` of Inspect, and the scorer `butfor/correct`.

Inspect imports this file whatever task it runs, so the rest of butfor is imported late.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from logging import getLogger
from typing import TYPE_CHECKING

from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import ContentText, GenerateConfig, ModelOutput
from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    NOANSWER,
    Score,
    Scorer,
    Target,
    accuracy,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState

from butfor.errors import ButforError, InputError

if TYPE_CHECKING:
    from butfor.evaluate.question import Question
    from butfor.llm.messages import Ending

VERSION = 1
"""Raised by any change to the prompts or the scoring."""

_GRADES = {"right": CORRECT, "wrong": INCORRECT}


@task
def noisycausal(
    noise: str | list[str] | None = None,
    n: int | None = None,
    seed: int = 0,
    noise_count: int | None = None,
    method: str = "direct",
    gold: str = "stated",
) -> Task:
    """The items of `butfor generate --preset noisycausal`, made afresh from the seed."""
    from butfor.evaluate.question import Question
    from butfor.generator import stream
    from butfor.generator.options import make_order

    with _without_traceback():
        chosen = {"preset": "noisycausal", "noise": noise, "noise_count": noise_count}
        made = stream.items(make_order(n, seed, chosen))
        return _task("noisycausal", map(Question.from_item, made), method, gold)


@task
def items(data: str | None = None, method: str = "direct", gold: str = "stated") -> Task:
    """The questions of anything that `butfor eval` takes: a file, a folder or a public set."""
    from butfor.evaluate.datasets import load

    with _without_traceback():
        if data is None:
            raise InputError("name the questions with -T data=FILE")
        # Inspect takes a name with a comma for a list.
        found = load(",".join(data) if isinstance(data, list) else str(data))
        for warning in found.warnings():
            getLogger(__name__).warning(warning)
        return _task(found.name, found.questions, method, gold)


@scorer(metrics=[accuracy(), stderr(cluster="family")])
def correct() -> Scorer:
    """Grades as `butfor eval` does. A reply that is cut off, refused or unparsed is no answer."""
    from butfor.integrations.grading import grade_reply

    async def score(state: TaskState, target: Target) -> Score:
        output = state.output
        grade = grade_reply(output.completion, _ending(output), state.metadata.get("gold", ""))
        return Score(
            value=_GRADES.get(grade.outcome, NOANSWER),
            answer=grade.answer,
            explanation=grade.outcome,
            metadata={"outcome": grade.outcome, **grade.measures},
        )

    return score


def _task(name: str, questions: Iterable[Question], method: str, gold: str) -> Task:
    from butfor.integrations.grading import columns, written_gold
    from butfor.llm.backend import Llm
    from butfor.workflows.train.lessons import asking

    if method not in ("direct", "cot"):
        raise InputError(f"the method is direct or cot, not {method!r}; `butfor eval` has the rest")
    if gold not in ("stated", "clean"):
        raise InputError(f"the gold is stated or clean, not {gold!r}")
    samples = [
        Sample(
            asking(each, method)[0]["content"],
            target=written_gold(each),
            id=each.id,
            metadata={**columns(each), "method": method},
        )
        for each in (replace(question, gold=question.gold_by(gold)) for question in questions)
    ]
    if not samples:
        raise InputError("there are no questions to run")
    config = GenerateConfig(temperature=0, max_tokens=Llm.default_max_tokens)
    return Task(MemoryDataset(samples, name), scorer=correct(), config=config, version=VERSION)


def _ending(output: ModelOutput) -> Ending:
    from butfor.llm.messages import Ending

    if output.empty:
        return Ending.FAILED
    parts = output.message.content
    refused = any(isinstance(part, ContentText) and part.refusal for part in parts)
    if refused or output.stop_reason == "content_filter":
        return Ending.REFUSED
    cut_off = output.stop_reason in ("max_tokens", "model_length")
    return Ending.CUT_OFF if cut_off else Ending.COMPLETE


@contextmanager
def _without_traceback() -> Iterator[None]:
    """Inspect prints only the message of this one error, which it does not export."""
    from inspect_ai._util.error import PrerequisiteError
    from rich.markup import escape

    from butfor.report.text import printable

    try:
        yield
    except ButforError as error:
        raise PrerequisiteError(f"butfor: {escape(printable(str(error)))}") from None
