"""Builds a CausalProbe (Chi et al., NeurIPS 2024) from the user's documents, and checks it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import date

from butfor.audit.shortcuts import find_shortcuts
from butfor.files import folder_lock
from butfor.llm.backend import Llm
from butfor.llm.driver import Driver
from butfor.llm.settings import Limits
from butfor.llm.store import ReplyStore
from butfor.report.probe import Account, Tally
from butfor.workflows.probe.balance import arrange, choose_distractors
from butfor.workflows.probe.checking import check
from butfor.workflows.probe.documents import Corpus
from butfor.workflows.probe.drafts import Draft, Order, Reason, Rejected, Task
from butfor.workflows.probe.folder import Destination, item_row, rejected_row
from butfor.workflows.probe.screening import screen, without_duplicates
from butfor.workflows.probe.writing import write


@dataclass(frozen=True)
class Plan:
    writer: Llm
    checker: Llm
    tasks: Sequence[Task] = tuple(Task)
    per_document: int = 1
    """Items of each task."""
    after: date | None = None

    def orders(self, corpus: Corpus) -> list[Order]:
        return [
            Order(document, part, task, self.per_document)
            for document in corpus.documents
            for part in document.parts()
            for task in self.tasks
        ]


def probe(corpus: Corpus, plan: Plan, out: Destination, limits: Limits) -> Account:
    """Replies are kept in the folder, so that running it again asks only for what is missing."""
    orders = plan.orders(corpus)
    with (
        nullcontext() if limits.dry_run else folder_lock(out.folder),
        ReplyStore(out.folder) as store,
    ):
        if not limits.dry_run:
            out.claim()
        writer = Driver(plan.writer, store, limits)
        checker = writer if plan.checker is plan.writer else Driver(plan.checker, store, limits)
        kept, rejected = _produce(orders, writer, checker)

        questions = list(map(Draft.posed, kept, arrange(kept)))
        drivers = dict.fromkeys((writer, checker))
        account = Account(
            writer=plan.writer.name,
            checker=plan.checker.name,
            after=str(plan.after) if plan.after else None,
            documents=len(corpus.documents),
            skipped=[vars(each) for each in corpus.skipped],
            tallies={task: _tally(task, orders, kept, rejected) for task in plan.tasks},
            questions=questions,
            passages={each.id: (each.order.document.source, *each.passages) for each in kept},
            shortcuts=find_shortcuts(questions) if questions else None,
            calls=sum(driver.calls for driver in drivers),
            reused=sum(driver.reused for driver in drivers),
            needed=sum(driver.needed for driver in drivers),
            unfinished=[driver.unfinished for driver in drivers if driver.unfinished],
            warnings=[warning for driver in drivers for warning in driver.warnings],
        )
        if not limits.dry_run:
            items = [item_row(*pair, account) for pair in zip(kept, questions, strict=True)]
            out.save(account, items, list(map(rejected_row, rejected)))
    return account


def _produce(
    orders: Sequence[Order], writer: Driver, checker: Driver
) -> tuple[list[Draft], list[Rejected]]:
    """What is still waiting for a reply is in neither list."""
    rejected: list[Rejected] = []

    def passed(outcomes: Sequence[Draft | Rejected | None]) -> list[Draft]:
        rejected.extend(each for each in outcomes if isinstance(each, Rejected))
        return [each for each in outcomes if isinstance(each, Draft)]

    written = {
        done.index: done.value or []
        for done in writer.run(map(write, orders), len(orders), "writing")
    }
    drafts = passed([each for index in sorted(written) for each in written[index]])
    drafts = list(map(choose_distractors, passed(list(map(screen, drafts)))))
    checked = {
        done.index: done.value for done in checker.run(map(check, drafts), len(drafts), "checking")
    }
    drafts = passed([checked[index] for index in sorted(checked)])
    return passed(without_duplicates(drafts)), rejected


def _tally(
    task: Task, orders: Sequence[Order], kept: Sequence[Draft], rejected: Sequence[Rejected]
) -> Tally:
    reasons = Counter(each.reason for each in rejected if each.order.task is task)
    return Tally(
        ordered=sum(order.count for order in orders if order.task is task),
        kept=sum(draft.order.task is task for draft in kept),
        rejected={reason: reasons[reason] for reason in Reason},
    )
