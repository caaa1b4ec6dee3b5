"""Prompts and completions for TRL's `SFTTrainer`, which puts the loss on the completion."""

from __future__ import annotations

from butfor.integrations.exporting import Export
from butfor.llm.messages import assistant
from butfor.workflows.train.lessons import canary_warning, make_lessons

FORMAT = 1

_SURELY_SHORT = 2500
"""Characters. Text full of numbers takes a token for about every two and a half."""


def export(job: Export) -> None:
    if job.data.canary:
        job.tell(canary_warning(job.data.name))
    lessons = make_lessons(job.data.questions, job.method or "direct", job.tell)
    rows = (
        {"id": each.id, "prompt": each.prompt, "completion": [assistant(each.reply)]}
        for each in lessons
    )
    job.write_rows(rows, FORMAT)
    if any(len(each.prompt[0]["content"] + each.reply) > _SURELY_SHORT for each in lessons):
        job.tell(
            "some rows may pass 1,024 tokens, where TRL cuts off the answer; "
            "give SFTConfig(max_length=None)"
        )
