"""Writes a task for lm-evaluation-harness: its settings, its rows, and a file that calls ours."""

from __future__ import annotations

import re
import shlex
from dataclasses import replace
from importlib.resources import files
from string import Template

from butfor.files import write_file
from butfor.integrations.exporting import Export, make_folder, uniform
from butfor.integrations.grading import columns, written_gold
from butfor.integrations.lm_eval_task import FAULTS, FORMAT, MEASURES
from butfor.llm.backend import Llm
from butfor.workflows.train.lessons import asking

_LONGEST_NAME = 80


def export(job: Export) -> None:
    method, questions = job.method or "direct", job.data.questions
    name = _task_name(job.data.name, method)
    make_folder(job.path)
    rows = [
        columns(each)
        | {
            "id": each.id,
            "method": method,
            "prompt": asking(each, method)[0]["content"],
            "target": f"Answer: {written_gold(each)}",
        }
        for each in questions
    ]
    for row in rows:
        row.pop("format", None)  # A user's column must not hide the version.
    replace(job, path=job.path / f"{name}.jsonl").write_rows(uniform(rows), FORMAT)

    forms = {each.form for each in questions}
    merits = ["acc", *(measure for measure, form in MEASURES.items() if form in forms)]
    metrics = "\n".join(
        f"  - {{metric: {each}, aggregation: mean, higher_is_better: {each in merits}}}"
        for each in (*merits, *FAULTS)
    )
    values = {"name": name, "metrics": metrics, "tokens": Llm.default_max_tokens, "version": FORMAT}
    for suffix in ("py", "yaml"):
        template = files(__package__).joinpath("templates", f"lm-eval.{suffix}.txt")
        text = Template(template.read_text("utf-8")).substitute(values)
        write_file(job.path / f"{name}.{suffix}", text)
    job.tell(
        f"run it with: lm-eval run --tasks {name} --include_path {shlex.quote(str(job.path))} "
        "--apply_chat_template --log_samples --output_path logs --model ..."
    )


def _task_name(data: str, method: str) -> str:
    """It is also the name of a Python module. Several tasks can share a folder."""
    stem = re.sub(r"(?i)\.(jsonl?|[ct]sv|parquet)(\.gz)?$", "", data)[:_LONGEST_NAME]
    words = re.findall(r"[^\W_]+", stem.lower()) or ["items"]
    return "_".join(["butfor", *words, *([] if method == "direct" else [method])])
