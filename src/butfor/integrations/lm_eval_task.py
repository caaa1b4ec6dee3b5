"""What a task of `butfor export --to lm-eval` calls, inside lm-evaluation-harness."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from butfor.errors import InputError
from butfor.files import read_lines
from butfor.integrations.grading import grade_reply
from butfor.llm.completions import read_completion
from butfor.llm.messages import Ending
from butfor.llm.stated import Form

__all__ = ["load_rows", "score"]

FORMAT = 1
FAULTS = ("unparsed", "cut_off", "refused")
MEASURES = {"partial": Form.CHOICES, "f1": Form.TEXT, "rouge_l": Form.TEXT}
"""Each with the form of question that has it."""


def load_rows(path: Path) -> dict[str, Any]:
    """The task's one split, with no cache to go stale and no call to the hub."""
    from datasets import Dataset

    rows = [json.loads(line) for line in read_lines(path) if line.strip()]
    if {row.get("format") for row in rows} != {FORMAT}:
        raise InputError(f"{path} is not of format {FORMAT}; export it again with this butfor")
    _keep_endings()
    return {"test": Dataset.from_list(rows)}


def score(doc: Mapping[str, Any], results: Sequence[str | None]) -> dict[str, Any]:
    """`acc` comes first, since `audit` takes a log's first metric for `correct`."""
    reply = results[0]
    ending = reply.ending if isinstance(reply, _Incomplete) else Ending.COMPLETE
    grade = grade_reply(reply or "", ending, doc["gold"])
    return {
        "acc": float(grade.outcome == "right"),
        **{name: value for name, value in grade.measures.items() if name in MEASURES},
        **{fault: float(grade.outcome == fault) for fault in FAULTS},
    }


class _Incomplete(str):
    """A reply that was cut off or refused. To any other task it is the same text as before."""

    ending: Ending


@cache
def _keep_endings() -> None:
    """lm-eval drops a server's finish reason, and has no hook for it, so we wrap its parsers.

    Otherwise a number in the middle of unfinished reasoning would be graded as the answer.
    """
    from lm_eval.models.openai_completions import LocalChatCompletion, LocalCompletionsAPI

    chat, plain = LocalChatCompletion.parse_generations, LocalCompletionsAPI.parse_generations
    LocalChatCompletion.parse_generations = lambda self, outputs, **more: _marked(
        chat(self, outputs, **more), outputs
    )
    LocalCompletionsAPI.parse_generations = staticmethod(
        lambda outputs, **more: _marked(plain(outputs, **more), outputs)
    )


def _marked(texts: list[str | None], outputs: Any) -> list[str | None]:
    try:
        bodies = outputs if isinstance(outputs, list) else [outputs]
        choices = [c for body in bodies for c in sorted(body["choices"], key=lambda c: c["index"])]
        return [_with_ending(*pair) for pair in zip(texts, choices, strict=True)]
    except (KeyError, TypeError, ValueError):  # A faulty body, which lm-eval has warned of.
        return texts


def _with_ending(text: str | None, choice: Any) -> str | None:
    ending = read_completion({"choices": [choice]}, {}).ending
    if ending is Ending.COMPLETE:
        return text
    marked = _Incomplete(text or "")
    marked.ending = ending
    return marked
