"""Have an llm write fresh causal questions from your documents, and check them."""

from __future__ import annotations

import json
import shlex
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

from butfor.cli.config import apply_config
from butfor.cli.llm_flags import add_llm_flags, chosen_limits, chosen_llms
from butfor.cli.output import RESUMABLE, ExitStatus, print_fields, status_of_run, tell
from butfor.errors import InputError
from butfor.model.suggestions import quote, suggest
from butfor.report.text import printable

if TYPE_CHECKING:
    from butfor.llm.backend import Llm
    from butfor.report.probe import Account
    from butfor.workflows.probe.documents import Skipped
    from butfor.workflows.probe.drafts import Task
    from butfor.workflows.probe.folder import Destination

_MOST_PER_DOCUMENT = 5
_MOST_NAMED = 10
"""Skipped documents of one reason. The record has them all."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    formats = "text, Markdown, HTML or JSON Lines"
    add("documents", nargs="+", type=Path, metavar="DOCS", help=f"folders or files of {formats}")
    add("-o", "--out", metavar="PATH", help="a folder, or a .jsonl file (default: probe)")
    add("--after", metavar="DATE", help="only documents published later, such as 2025-06-30")
    add("--tasks", action="append", metavar="LIST", help="easy, hard, multiple (default: all)")
    add("--per-document", type=int, metavar="N", help="items of each task (default: 1)")
    add("--limit", type=int, metavar="N", help="only the first N documents")
    add("--checker", metavar="SPEC", help="another llm, to check the items (default: the writer)")
    add("--retry-failed", action="store_true", help="ask again what the service rejected for good")
    add("--dry-run", action="store_true", help="count the documents and calls, and make none")
    add("--json", action="store_true", help="print the counts and the audit as JSON")
    add_llm_flags(parser)


def run(options: Namespace) -> ExitStatus:
    from butfor.llm.settings import check_range
    from butfor.workflows.probe import Plan, probe
    from butfor.workflows.probe.dates import cut_off
    from butfor.workflows.probe.documents import read_corpus
    from butfor.workflows.probe.folder import Destination

    apply_config(options)
    check_range("--limit", options.limit, 1)
    check_range("--per-document", options.per_document, 1, _MOST_PER_DOCUMENT)
    after = None if options.after is None else cut_off(options.after)
    plan = Plan(*_llms(options), _tasks(options.tasks or ()), options.per_document or 1, after)
    limits = chosen_limits(options)
    out = Destination.at(Path(options.out or "probe"), options.documents)

    corpus = read_corpus(options.documents, after)
    tell(_named(corpus.skipped))
    if not corpus.documents:
        reasons = Counter(each.reason for each in corpus.skipped).most_common()
        why = ", ".join(f"{count:,} {reason}" for reason, count in reasons) or "it is empty"
        raise InputError(f"no document to use in {', '.join(map(str, options.documents))}: {why}")
    corpus.documents = corpus.documents[: options.limit]
    try:
        account = probe(corpus, plan, out, limits)
    except KeyboardInterrupt:
        tell([f"stopped; {RESUMABLE}"])
        raise
    if limits.dry_run:
        _show_dry_run(account, options.json)
        return ExitStatus.ANSWERED
    _show(account, out, options.json)
    status = status_of_run(account.unfinished)
    return status if account.questions else ExitStatus.UNFINISHED


def _llms(options: Namespace) -> tuple[Llm, Llm]:
    """The writer and the checker. A config's first llm writes, unless --llm names another."""
    entries = [each.get("name") or each["spec"] for each in options.llm_entries]
    writer = options.llm or next(iter(entries), None)
    if not writer:
        raise InputError("the questions need an llm to write them, such as --llm openai:NAME")
    both = copy(options)
    both.llm = [writer, options.checker or writer]
    llms = chosen_llms(both)
    return llms[0], llms[-1]


def _tasks(lists: Sequence[str]) -> list[Task]:
    from butfor.workflows.probe.drafts import Task

    named = {name.strip().lower() for each in lists for name in each.split(",")} - {""}
    for name in sorted(named - set(Task)):
        raise InputError(f"there is no task {quote(name)}{suggest(name, list(map(str, Task)))}")
    return [task for task in Task if task in named or not named]


def _named(skipped: Sequence[Skipped]) -> Iterator[str]:
    """Those that are too old were asked to be left out, and are only counted."""
    from butfor.workflows.probe.documents import Omission

    for reason in (each for each in Omission if each is not Omission.TOO_OLD):
        alike = [each for each in skipped if each.reason is reason]
        yield from (
            f"skipped {each.source} ({reason}): {each.detail}" for each in alike[:_MOST_NAMED]
        )
        if alike[_MOST_NAMED:]:
            yield f"skipped {len(alike) - _MOST_NAMED:,} more ({reason})"


def _show_dry_run(account: Account, as_json: bool) -> None:
    waiting = sum(tally.waiting for tally in account.tallies.values())
    if as_json:
        counts = {"documents": account.documents, "waiting": waiting}
        print_fields(counts | {"calls": account.needed, "stored": account.reused})
        return
    print(
        f"{account.documents:,} documents; {waiting:,} items are still to be written or checked. "
        f"{account.needed:,} calls would be made first, and each new item takes two more to check."
    )


def _show(account: Account, out: Destination, as_json: bool) -> None:
    print(json.dumps(account.fields()) if as_json else account.terminal())
    if account.questions and not as_json:
        print(printable(f"\nWrote {len(account.questions):,} items; read them in {out.report}"))
        print(printable(f"Next: butfor eval {shlex.quote(str(out.items))} --llm SPEC --out DIR"))
    tell(account.warnings)
    if not account.questions and out.items.exists():
        tell([f"no item was kept, so {out.items} and its report are as an earlier run left them"])
    elif not account.questions and not account.unfinished:
        tell([f"no item was kept; {out.folder / 'rejected.jsonl'} says why"])
