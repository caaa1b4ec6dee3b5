"""Fine-tune a local llm on a set, with LoRA."""

from __future__ import annotations

import json
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.cli.output import ExitStatus, tell
from butfor.llm.settings import check_range
from butfor.report.text import printable
from butfor.workflows.train.settings import METHODS, add_tuning_flags, chosen_tuning

if TYPE_CHECKING:
    from butfor.workflows.train.lessons import Lesson


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a file of questions, or for --loss text, of any texts")
    add("--llm", required=True, metavar="SPEC", help="hf:NAME_OR_FOLDER")
    add(
        "-o",
        "--out",
        type=Path,
        default=Path("adapter"),
        metavar="DIR",
        help="the same command resumes it (default: adapter)",
    )
    add("--limit", type=int, metavar="N", help="only the first N items")
    add("--seed", type=int, metavar="S", help="default: 0")
    add("--json", action="store_true", help="print the settings and each step's loss as JSON")
    add_tuning_flags(parser, [*METHODS, "text"])


def run(options: Namespace) -> ExitStatus:
    from butfor.workflows.train.folder import check_ready, train

    tuning = chosen_tuning(options)
    check_range("--limit", options.limit, 1)
    check_ready(options.llm, options.out)
    lessons = _lessons(options.data, tuning.loss, options.limit)
    try:
        record = train(lessons, options.llm, options.out, tuning, _say)
    except KeyboardInterrupt:
        _say("stopped; the same command goes on from the last checkpoint")
        raise
    if options.json:
        print(json.dumps(record.fields() | {"adapter": str(options.out)}))
        return ExitStatus.ANSWERED
    llm = printable(shlex.quote(f"hf:{options.out}"))
    use = f"leak DATA --llm {llm}"
    if method := METHODS.get(tuning.loss):
        use = f"eval DATA --llm {llm} --method {method} --out DIR"
    print(f"{record.summary()}\nTo use the adapter: butfor {use}")
    return ExitStatus.ANSWERED


def _lessons(source: str, loss: str, limit: int | None) -> list[Lesson]:
    from butfor.evaluate.datasets import load
    from butfor.workflows.leak.texts import load_texts
    from butfor.workflows.train.lessons import Lesson, canary_warning, make_lessons

    if loss in METHODS:
        data = load(source, items=False)
        tell([*data.warnings(), *[canary_warning(source)] * bool(data.canary)])
        return make_lessons(data.questions[:limit], METHODS[loss], _say)
    plain = load_texts(source)
    tell([*plain.warnings, *[canary_warning(source)] * bool(plain.canary)])
    return [Lesson(each.id, (), each.words) for each in plain.texts[:limit]]


def _say(sentence: str) -> None:
    tell([sentence])
