"""Score llms and methods on a causal benchmark."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.cli.cluster import add_ray_flag, hosted_on, joined
from butfor.cli.config import apply_config
from butfor.cli.llm_flags import (
    add_llm_flags,
    add_method_flags,
    chosen_limits,
    chosen_llms,
    chosen_options,
)
from butfor.cli.output import (
    RESUMABLE,
    ExitStatus,
    print_fields,
    show_dry_run,
    status_of_run,
    tell,
    tell_replies,
)
from butfor.errors import InputError

if TYPE_CHECKING:
    from butfor.evaluate.question import Question
    from butfor.evaluate.runner import Summary
    from butfor.evaluate.settings import Settings
    from butfor.llm.backend import Llm
    from butfor.llm.settings import Limits
    from butfor.methods.base import Method


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help="a file of questions, or the name of a public set")
    add("-o", "--out", metavar="DIR", help="the run's folder; the same command resumes it")
    add(
        "--method",
        action="append",
        metavar="NAME,...",
        help="default: direct, or with no llm, builtin",
    )
    add("--limit", type=int, metavar="N", help="only the first N questions")
    add("--shuffle", action="store_true", help="take the families in random order, for --limit")
    add("--seed", type=int, metavar="S", help="for --shuffle and --shots")
    add("--repeats", type=int, metavar="R", help="ask each question R times")
    add("--shots", type=int, metavar="K", help="show K solved examples first")
    add("--examples", metavar="DATA", help="draw the shots from these, not from DATA")
    add("--no-context", action="store_true", help="withhold each question's background")
    add("--json", action="store_true", help="print the report's tables as JSON")
    add_ray_flag(parser)
    add_llm_flags(parser, several=True)
    add_method_flags(parser)

    add = parser.add_argument_group("scoring").add_argument
    add(
        "--gold", choices=("stated", "clean"), help="what the text supports (default), or the clean"
    )
    add("--tolerance", type=float, metavar="0.005", help="how far a right number may be from gold")


def run(options: Namespace) -> ExitStatus:
    from butfor.llm.driver import Unfinished
    from butfor.methods.registry import find_methods

    apply_config(options)
    if not options.out:
        raise InputError("a run needs a folder: give --out DIR")
    llms, limits = chosen_llms(options), chosen_limits(options)
    methods = find_methods(options.method or ["direct" if llms else "builtin"])
    if llms and methods and not any(method.needs_llm for method in methods):
        tell(["none of the methods asks an llm, so --llm has no effect"])
    try:
        summary = _evaluate(options, llms, methods, limits)
    except Unfinished as stop:
        return status_of_run([str(stop)])
    except KeyboardInterrupt:
        tell([f"stopped; {RESUMABLE}"])
        raise
    if limits.dry_run:
        show_dry_run(summary.needed, summary.most_needed, summary.reused, options.json)
    else:
        _show(summary, options.json)
    tell(summary.warnings)
    return status_of_run(summary.unfinished)


def _evaluate(
    options: Namespace, llms: list[Llm], methods: list[Method], limits: Limits
) -> Summary:
    """The questions go when it returns, which leaves their memory to the report."""
    from butfor.evaluate.runner import evaluate
    from butfor.generator.spreading import in_turn

    with joined(None if limits.dry_run else options.ray) as cluster:
        questions, settings = _questions_and_settings(options)
        llms = [hosted_on(cluster, llm) for llm in llms]
        spread = cluster.spread if cluster else in_turn
        return evaluate(questions, options.out, llms, methods, settings, limits, spread=spread)


def _questions_and_settings(options: Namespace) -> tuple[list[Question], Settings]:
    from butfor.evaluate.datasets import load
    from butfor.evaluate.run import FILES
    from butfor.evaluate.scoring import Tolerance
    from butfor.evaluate.settings import Settings
    from butfor.evaluate.shots import shuffled_families
    from butfor.llm.settings import check_range

    check_range("--limit", options.limit, 1)
    if options.examples and not options.shots:
        raise InputError("--examples needs --shots K, to say how many are shown")
    path = Path(options.data).resolve()
    if path.parent == Path(options.out).resolve() and path.name in FILES:
        raise InputError(f"the run would replace {options.data}; choose another folder")
    data = load(options.data, items=False)
    tell(data.warnings())
    # From all the questions, so that a higher --limit keeps the prompts and so the replies.
    examples = (load(options.examples, items=False) if options.examples else data).questions
    settings = Settings(
        data=options.data,
        options=chosen_options(options),
        gold=options.gold or "stated",
        repeats=1 if options.repeats is None else options.repeats,
        shots=options.shots or 0,
        examples=examples if options.shots else (),
        tolerance=Tolerance() if options.tolerance is None else Tolerance(options.tolerance, 0),
        seed=options.seed or 0,
        faults=[str(fault) for fault in data.faults],
    )
    questions = list(data.questions)
    if options.shuffle:
        questions = shuffled_families(questions, settings.seed)
    return questions[: options.limit], settings


def _show(summary: Summary, as_json: bool) -> None:
    from butfor.report.run import write_report

    report = write_report([summary.run.folder]) if summary.rows else None
    if as_json:
        state = {"finished": not summary.unfinished, "calls": summary.calls}
        print_fields((report.fields() if report else {}) | state)
    elif report:
        print(report.terminal())
    tell_replies(summary.calls, summary.reused)
