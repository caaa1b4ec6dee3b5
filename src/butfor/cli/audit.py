"""Ask whether a difference in results is an effect: confounding, mediation, shortcuts."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from butfor.audit.findings import Claim
from butfor.audit.templates import NAMES, template
from butfor.cli.output import ExitStatus
from butfor.errors import InputError
from butfor.files import write_file
from butfor.model.formats import load


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "tables",
        nargs="*",
        type=Path,
        metavar="TABLE",
        help="a run; a CSV, JSON Lines or Parquet file; lm-eval or Inspect logs",
    )
    add = parser.add_argument_group("the claim").add_argument
    add("--treatment", metavar="T", help="the column that may be the cause")
    add("--outcome", metavar="Y", help="a column, or COLUMN=VALUE, or COLUMN=COLUMN for a match")
    add("--baseline", metavar="VALUE", help="the treatment's value to compare with (the first)")
    add("--treated", metavar="VALUE", help="the value whose effect is wanted (the last)")

    add = parser.add_argument_group("the assumptions").add_argument
    add("--confounder", action="append", default=[], metavar="Z", help="adjust for it; repeatable")
    add("--mediator", metavar="M", help="split the effect into what goes through it, and the rest")
    add(
        "--interaction",
        action=BooleanOptionalAction,
        help="whether the mediator's effect may depend on the treatment (the data decide)",
    )
    add("--hold", metavar="VALUE", help="the mediator's value for the controlled direct effect")
    add("--instrument", metavar="Z", help="it moves the treatment, and nothing else")
    add(
        "--graph",
        action="append",
        default=[],
        metavar="FILE",
        help="assumptions in the notation or dagitty; repeat it for rivals",
    )
    add("--template", choices=NAMES, help="print a commented starting graph")

    add = parser.add_argument_group("the rows").add_argument
    add("--weight", metavar="COLUMN", help="how many observations each row stands for")
    add("--cluster", metavar="COLUMN", help="rows with the same value are not independent")
    add(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="keep only these rows; also COLUMN!=VALUE; repeatable",
    )
    add("--trim", action="store_true", help="leave out the strata that lack an arm")

    parser.add_argument(
        "--shortcuts", action="store_true", help="look for shortcuts in a data set instead"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write the audit as a page")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(options: Namespace) -> ExitStatus:
    if options.template:
        roles = ("treatment", "outcome", "mediator", "instrument")
        named = {role: getattr(options, role) for role in roles}
        print(template(options.template, options.confounder, **named), end="", flush=True)
        return ExitStatus.ANSWERED
    if not options.tables:
        raise InputError("name a table, run or log to audit, or ask for a --template")
    inputs = map(os.path.realpath, (*options.tables, *options.graph))
    if options.html and os.path.realpath(options.html) in inputs:
        raise InputError(f"{options.html} is already used by this command; choose another name")
    if options.shortcuts:
        from butfor.cli import shortcuts

        return shortcuts.run(options)
    claim = _claim(options)

    from butfor.audit.analysis import audit_files
    from butfor.report import audit as shown

    audit = audit_files(options.tables, claim)
    if options.html:
        write_file(options.html, shown.as_page(audit))
    print(shown.as_json(audit) if options.json else shown.as_text(audit), flush=True)
    return ExitStatus.ANSWERED


def _claim(options: Namespace) -> Claim:
    if not (options.treatment and options.outcome):
        raise InputError(
            "name the columns to compare, with --treatment and --outcome; for a run, such as "
            "--treatment llm --outcome correct"
        )
    if not options.mediator and (options.hold is not None or options.interaction is not None):
        raise InputError("--hold and --interaction need a --mediator")
    return Claim(
        treatment=options.treatment,
        outcome=options.outcome,
        confounders=tuple(options.confounder),
        mediator=options.mediator,
        instrument=options.instrument,
        graphs={name: load(name) for name in options.graph},
        weight=options.weight,
        cluster=options.cluster,
        where=tuple(options.where),
        baseline=options.baseline,
        treated=options.treated,
        interaction=options.interaction,
        hold=options.hold,
        trim=options.trim,
    )
