"""Rebuild the report of a run, or merge several runs into one."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from butfor.cli.output import ExitStatus, tell
from butfor.errors import InputError
from butfor.report.text import printable


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", type=Path, metavar="RUN", help="a folder that `eval` or `study` wrote")
    add(
        "-o",
        "--out",
        type=Path,
        metavar="FILE",
        help="the page; by default the run's own report.html, or for several, one in this folder",
    )
    add(
        "--export",
        type=Path,
        metavar="DIR",
        help="write each table as CSV, Markdown and LaTeX, and each plot as SVG",
    )
    add("--items", type=int, metavar="N", help="the most items in the page's browser (2000)")
    add("--json", action="store_true", help="print the tables as JSON")


def run(options: Namespace) -> ExitStatus:
    from butfor.report.run import PAGE, free_page, write_report
    from butfor.report.run.browser import Extent

    if options.items is not None and options.items < 0:
        raise InputError(f"--items must be 0 or more, and not {options.items}")
    # A file in a run, as a shell completes it, stands for the run.
    folders = [path.parent if _is_in_run(path) else path for path in options.runs]
    out = options.out or (Path() if folders[1:] else folders[0])
    if out.is_dir() or not options.out:
        out = free_page(out)
        if out.name != PAGE:
            tell([f"{out.with_name(PAGE)} is a study's page, or some other, and is left as it is"])
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"the report is a page, so {out} should end in .html; tables go to --export"
        )

    items = Extent.items if options.items is None else options.items
    report = write_report(folders, out, Extent(items))
    exported = report.export(options.export) if options.export else []
    print(json.dumps(report.fields(), indent=2) if options.json else report.terminal(), flush=True)
    if exported:
        print(printable(f"Wrote {len(exported)} files to {options.export}"), file=sys.stderr)
    return ExitStatus.ANSWERED


def _is_in_run(path: Path) -> bool:
    return path.name in ("results.jsonl", "settings.json", "report.html") and path.is_file()
