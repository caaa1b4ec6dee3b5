"""`butfor audit DATA --shortcuts`."""

import json
from argparse import Namespace
from dataclasses import replace

from butfor.audit.shortcuts import find_shortcuts
from butfor.cli.output import ExitStatus, tell
from butfor.errors import InputError
from butfor.evaluate.datasets import load
from butfor.files import write_file
from butfor.report.page import page, terminal_text
from butfor.report.shortcuts import shortcut_blocks, shortcut_fields

_FOR_TABLES = "treatment outcome confounder mediator instrument graph weight cluster where"


def run(options: Namespace) -> ExitStatus:
    if given := [name for name in _FOR_TABLES.split() if getattr(options, name)]:
        raise InputError(f"--shortcuts looks at a set of questions, and takes no --{given[0]}")
    questions = []
    for source in options.tables:
        kept_by_run = source / "questions.jsonl"
        is_run = kept_by_run.is_file() and (source / "settings.json").is_file()
        data = load(kept_by_run if is_run else source)
        tell(data.warnings())
        # Sets are pooled, so that what a test set repeats of a training set shows.
        prefix = f"{source}:" if options.tables[1:] else ""
        questions += [
            replace(q, id=prefix + q.id, family=prefix + q.family) for q in data.questions
        ]

    found = find_shortcuts(questions)
    blocks = shortcut_blocks(found)
    if options.html:
        write_file(options.html, page("Shortcuts", blocks, ", ".join(map(str, options.tables))))
    print(json.dumps(shortcut_fields(found)) if options.json else terminal_text(blocks), flush=True)
    return ExitStatus.ANSWERED
