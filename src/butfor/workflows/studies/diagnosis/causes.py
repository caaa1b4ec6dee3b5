"""Why an answer is wrong, and whether a right one is right for the right reasons."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from butfor.evaluate.scoring import Tolerance
from butfor.model.query import Comparison
from butfor.workflows.studies.diagnosis import working
from butfor.workflows.studies.diagnosis.graphs import Extracted
from butfor.workflows.studies.diagnosis.mistakes import (
    Cause,
    Finding,
    Span,
    known_mistakes,
    on_graph,
)
from butfor.workflows.studies.diagnosis.truth import Truth, span
from butfor.workflows.studies.kit.lab import Attempt

_MATCHES = (Tolerance(0.0006, 0.0001), Tolerance(0.002, 0.0005))
"""To three decimals, and then with rounding on the way. Looser, many would fit by chance."""
_TWO_DECIMALS = Tolerance(0.005, 0)


class Diagnosis:
    def __init__(self, attempt: Attempt) -> None:
        assert attempt.question.item, "a diagnosis needs the true model"
        self.attempt, self.truth = attempt, Truth(attempt.question.item)
        self.graph = Extracted.from_steps(attempt.steps, self.truth)

    @cached_property
    def sums(self) -> list[working.Step]:
        return list(working.check_sums(self.attempt.working))

    @cached_property
    def probabilities(self) -> list[working.Step]:
        """Those that were extracted from the story, and those in the working."""
        names = {name.casefold(): name for name in self.truth.model.variables}
        if self.graph:
            naming = self.graph.naming
            names = {k: v for k, v in names.items() if k not in self.graph.sketch.names}
            sure = (name for name in naming.same_sense if naming.true[name] in self.truth.nodes)
            names |= {name.casefold(): naming.true[name] for name in sure}
        lines = self.graph.sketch.numbers if self.graph else ()
        text = "\n".join((*lines, self.attempt.working))
        return list(working.check_probabilities(text, self.truth, names))

    @cached_property
    def graph_faults(self) -> list[Finding]:
        """Those that touch what the question rests on, the most telling first."""
        return list(_graph_faults(self.graph)) if self.graph else []

    def cause(self) -> Finding:
        """Of a wrong answer. A number that a mistake reproduces is the best evidence."""
        return next(self._findings())

    def _findings(self) -> Iterator[Finding]:
        yield from self._reproduced()
        if self.attempt.row["gold_kind"] == "contradictory":
            yield Finding(Cause.QUESTION, "a clashing premise unnoticed")
        yield from self.graph_faults
        for steps, mistake in ((self.sums, "a false sum"), (self.probabilities, "a wrong number")):
            yield from (Finding(Cause.ARITHMETIC, mistake, s.text) for s in steps if not s.holds)
        if self.attempt.row.get("overclaimed"):
            yield Finding(Cause.UNEXPLAINED, "one answer where the text leaves several")
        if self.attempt.row["answer_kind"] in ("undetermined", "contradictory"):
            yield Finding(Cause.UNEXPLAINED, "no value given, though the text supports one")
        yield Finding(Cause.UNEXPLAINED, "no known mistake fits")

    def _reproduced(self) -> Iterator[Finding]:
        truth, said = self.truth, self._number()
        if said is None or truth.quantity is None:
            return
        candidates: list[tuple[Finding, Span]] = []
        if right := span(truth.model, truth.quantity):
            if isinstance(truth.query, Comparison):
                candidates.append((Finding(Cause.QUESTION, "the right value misjudged"), right))
            hundredfold = Finding(Cause.ARITHMETIC, "a percentage without its sign")
            candidates.append((hundredfold, (100 * right[0], 100 * right[1])))
        if self.graph and self.graph_faults:
            own = on_graph(truth, self.graph.edges, kept=self.graph.missed)
            if own and (ends := span(own, truth.quantity)):
                candidates.append((self.graph_faults[0], ends))
        candidates += known_mistakes(truth)
        is_rounded = all(round(end, 2) == end for end in said)
        for tolerance in (*_MATCHES, *([_TWO_DECIMALS] if is_rounded else [])):
            for finding, ends in candidates:
                if all(map(tolerance.allows, said, ends)):
                    yield finding

    def _number(self) -> Span | None:
        """The answer's value. A verdict has none, so there it is where the working ends."""
        row = self.attempt.row
        if row["answer_kind"] in ("number", "range"):
            low, _, high = row["answer"].partition(" to ")
            return float(low), float(high or low)
        if row["answer_kind"] in ("yes", "no"):
            value = working.last_result(self.attempt.working)
            return None if value is None else (value, value)
        return None


def _graph_faults(graph: Extracted) -> Iterator[Finding]:
    truth, missed = graph.truth, graph.missed
    misled = [set(change["variables"]) for change in truth.changes("BIP")]
    misled += [set(c["variables"]) for c in truth.changes("CS") if "worded" in c["what"]]
    faults = [
        (f"{cause} -> {effect}", {cause, effect}, kind)
        for kind in ("reversed", "deleted", "added")
        for cause, effect in getattr(graph, kind)
        if effect in truth.relevant or (kind == "reversed" and cause in truth.relevant)
    ]
    for edge, ends, kind in faults:
        if not ends.isdisjoint(truth.bystanders):
            yield Finding(Cause.DISTRACTOR, "a bystander in the graph", edge)
        elif any(ends <= names for names in misled) and ends.isdisjoint(missed):
            yield Finding(Cause.DISTRACTOR, "hearsay in the graph", f"{edge} {kind}")
    for name in (name for name in missed if name in truth.relevant):
        yield Finding(Cause.VARIABLE, "a variable not extracted", name)
    for edge, _, kind in faults:
        yield Finding(Cause.PATH, f"an edge {kind} in the graph", edge)
