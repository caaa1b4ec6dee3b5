"""Prompts for TRL's `GRPOTrainer`, each with the gold that `trl.reward` needs."""

from __future__ import annotations

from butfor.integrations.exporting import Export
from butfor.integrations.grading import packed_gold
from butfor.workflows.train.lessons import asking, canary_warning

FORMAT = 1


def export(job: Export) -> None:
    if job.data.canary:
        job.tell(canary_warning(job.data.name))
    rows = (
        {"id": each.id, "prompt": asking(each, job.method or "cot"), "gold": packed_gold(each)}
        for each in job.data.questions
    )
    job.write_rows(rows, FORMAT)
