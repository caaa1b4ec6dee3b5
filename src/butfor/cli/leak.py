"""Look for signs that a local llm was trained on a set."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.cli.output import ExitStatus, check_outputs, tell
from butfor.errors import InputError, LimitError

if TYPE_CHECKING:
    from butfor.workflows.leak.texts import Text

_MOST_SETS = 50


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="+", metavar="DATA", help="sets or texts; each is compared with the first")
    add("--llm", required=True, metavar="SPEC", help="hf:NAME_OR_FOLDER")
    add("--k", type=float, default=20.0, metavar="20", help="per cent of tokens, the least likely")
    add("--by", metavar="COLUMN", help="compare the values of this column, as sets")
    add("--limit", type=int, metavar="N", help="only the first N items of each set")
    add("--window", type=int, metavar="N", help="tokens at once (default: 4096, or the context)")
    add("--json", action="store_true", help="print every item's scores, and the tables, as JSON")
    add("--html", type=Path, metavar="FILE", help="write a page, with the plots and every item")


def run(options: Namespace) -> ExitStatus:
    from butfor.files import write_file
    from butfor.report.leak import LeakReport
    from butfor.report.page import page, terminal_text
    from butfor.workflows.leak.scoring import Scorer

    scorer = Scorer(options.llm, options.window)
    _check(options)
    sets = _sets(options)
    every_text = [text for texts in sets.values() for text in texts]
    try:
        scored = scorer.score(every_text, lambda sentence: tell([sentence]))
    except KeyboardInterrupt:
        tell(["stopped; the same command goes on from the scores so far"])
        raise
    if not any(each.tokens for each in scored):
        raise InputError("every text is a single token, which leaves nothing to predict")
    rest = iter(scored)
    by_set = {name: list(islice(rest, len(texts))) for name, texts in sets.items()}
    report = LeakReport(options.llm, options.k, by_set)
    print(json.dumps(report.fields()) if options.json else terminal_text(report.blocks()))
    if options.html:
        blocks = report.blocks(every_item=True)
        write_file(options.html, page("Signs of training", blocks, options.llm))
        tell([f"wrote {options.html}"])
    return ExitStatus.ANSWERED


def _check(options: Namespace) -> None:
    from butfor.llm.settings import check_range

    if not 1 <= options.k <= 100:
        raise InputError(f"--k is in per cent, from 1 to 100, such as 20; not {options.k:g}")
    check_range("--limit", options.limit, 1)
    check_outputs(options.html, None, *options.data)
    if options.html and (options.html.is_dir() or not options.html.parent.is_dir()):
        raise InputError(
            f"cannot write {options.html}: --html needs a file, in a folder that exists"
        )


def _sets(options: Namespace) -> dict[str, list[Text]]:
    from butfor.workflows.leak.texts import load_texts, split_by

    sources = list(dict.fromkeys(options.data))
    names = [Path(source).name for source in sources]
    sets = {}
    for source, name in zip(sources, names, strict=True):
        label = name if name and names.count(name) == 1 else source
        loaded = load_texts(source)
        tell(loaded.warnings)
        if not options.by:
            sets[label] = list(loaded.texts[: options.limit])
            continue
        for value, texts in split_by(loaded.texts, options.by, source).items():
            sets[f"{label}, {value}" if sources[1:] else value] = texts[: options.limit]
    if len(sets) > _MOST_SETS:
        raise LimitError(f"that makes {len(sets):,} sets, and the limit is {_MOST_SETS}")
    return sets
