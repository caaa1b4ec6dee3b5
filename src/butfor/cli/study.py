"""Repeat one of the papers' experiments on your llms."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from butfor.cli.config import apply_config
from butfor.cli.llm_flags import add_llm_flags, chosen_limits, chosen_llms, chosen_options
from butfor.cli.output import RESUMABLE, ExitStatus, print_fields, show_dry_run, tell, tell_replies
from butfor.errors import InputError
from butfor.workflows.studies import find_study, summaries

if TYPE_CHECKING:
    from butfor.report.run import RunReport
    from butfor.workflows.studies.kit.lab import Lab


def add_arguments(parser: ArgumentParser) -> None:
    studies = parser.add_subparsers(
        title="studies", dest="study", metavar="NAME", required=True, parser_class=_StudyParser
    )
    for name, summary in summaries().items():
        study = studies.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        study.set_defaults(study=name)


class _StudyParser(ArgumentParser):
    def parse_known_args(self, *given: Any, **named: Any) -> Any:
        """Only now is the study imported for its flags, so that none slows another's start."""
        name = self.get_default("study")
        add = self.add_argument
        add(
            "-o",
            "--out",
            metavar="DIR",
            help=f"the same command resumes it (default: study-{name})",
        )
        add(
            "-n", "--limit", type=int, metavar="N", help="stories (100), or items of each set (200)"
        )
        add("--seed", type=int, metavar="S", help="default: 0")
        add("--repeats", type=int, metavar="R", help="ask each question R times")
        add("--tolerance", type=float, metavar="0.005", help="how far a right number may be off")
        add(
            "--export", metavar="DIR", help="write the tables as CSV, Markdown and LaTeX, and plots"
        )
        add("--json", action="store_true", help="print the tables as JSON")
        self.set_defaults(gold=None, knowledge=None, samples=None)
        find_study(name).add_arguments(self)
        add_llm_flags(self, several=True)
        return super().parse_known_args(*given, **named)


def run(options: Namespace) -> ExitStatus:
    apply_config(options)
    lab = _lab(options)
    try:
        report = _conduct(lab)
    except KeyboardInterrupt:
        tell([f"stopped; {RESUMABLE}"])
        raise
    assert lab.summary, "a study makes a run"
    if lab.limits.dry_run:
        show_dry_run(lab.summary.needed, lab.summary.most_needed, lab.summary.reused, options.json)
    elif options.json:
        state = {"finished": not lab.summary.unfinished, "calls": lab.summary.calls}
        print_fields((report.fields() if report else {}) | {"study": options.study} | state)
    elif report:
        print(report.terminal())
    if report and options.export:
        tell([f"wrote {len(report.export(Path(options.export)))} files to {options.export}"])
    tell([*lab.summary.warnings, *(f"unfinished: {why}" for why in lab.summary.unfinished)])
    if not lab.limits.dry_run:
        tell_replies(lab.summary.calls, lab.summary.reused)
    return ExitStatus.UNFINISHED if lab.summary.unfinished else ExitStatus.ANSWERED


def _lab(options: Namespace) -> Lab:
    from butfor.evaluate.scoring import Tolerance
    from butfor.evaluate.settings import Settings
    from butfor.workflows.studies.kit.lab import Lab

    if options.export and Path(options.export).is_file():
        raise InputError(f"--export needs a folder, and {options.export} is a file")
    settings = Settings(
        data=f"study {options.study}",
        options=chosen_options(options),
        gold=options.gold or "stated",
        repeats=1 if options.repeats is None else options.repeats,
        tolerance=Tolerance() if options.tolerance is None else Tolerance(options.tolerance, 0),
        seed=options.seed or 0,
    )
    folder = Path(options.out or f"study-{options.study}")
    llms, limits = chosen_llms(options), chosen_limits(options)
    return Lab(options, folder, llms, settings, limits, lambda sentence: tell([sentence]))


def _conduct(lab: Lab) -> RunReport | None:
    from butfor.report.page import Notice
    from butfor.report.study import write_study
    from butfor.workflows.studies.kit.lab import NoResults

    name = lab.options.study
    try:
        findings = list(find_study(name).conduct(lab))
    except NoResults:
        return None
    assert lab.results, "a study makes a run"
    return write_study(f"Study: {name}", [*map(Notice, lab.notices), *findings], lab.results)
