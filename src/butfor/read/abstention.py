"""Stage 5: the reasons to withhold an answer that the best reading gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from butfor.model.answer import Answer, Status
from butfor.model.model import Model
from butfor.model.reading import Remark
from butfor.read.assembly import Assembled, assemble
from butfor.read.claims import Claim
from butfor.read.labels import Kind
from butfor.read.phrases import FUNCTION_WORDS, Phrase, content, stem
from butfor.read.sentences import split_words
from butfor.read.variables import WIDEST_MARGIN, Candidate

_MARGIN = 1.2
_MOST_RIVALS = 6
_OVERLOOKED = 0.25
_TOLERANCE = 1e-6


def doubts(
    candidates: Sequence[Candidate],
    best: Assembled,
    answer: Answer,
    solve: Callable[[Assembled], Answer | None],
) -> Iterator[Remark]:
    """Lazily, since one doubt is enough and the later ones take more solving."""
    for claim in best.used:
        if claim.overlooked > _OVERLOOKED and claim.kind not in (Kind.PLAIN, Kind.OPTION):
            yield Remark(claim.span, "part of it may name a condition that was not picked up")
    # A misreading most often shows as a gap or a clash, so those answers get the harder look.
    suspect = answer.status is not Status.EXACT
    if answer.status is Status.BOUNDED:
        yield from best.unusable
        yield from _numbers_left_over(best)
        yield from _ragged_tables(best)
    for candidate in candidates[1 : 1 + _MOST_RIVALS]:
        if candidate.cost > (WIDEST_MARGIN * 0.6 if suspect else _MARGIN):
            break
        rival = assemble(candidate)
        if (rival.reading.model, rival.reading.query) == (best.reading.model, best.reading.query):
            continue
        other = solve(rival)
        if other is None or _agree(answer, other):
            continue
        if candidate.cost <= _MARGIN or other.status is Status.EXACT:
            yield _difference(candidates[0], candidate)


def _agree(one: Answer, other: Answer) -> bool:
    if isinstance(one.guess, str) or isinstance(other.guess, str):
        return (one.verdict, one.guess) == (other.verdict, other.guess)
    ends = zip((one.low, one.high), (other.low, other.high), strict=True)
    return one.status is other.status and all(
        abs((a or 0) - (b or 0)) < _TOLERANCE for a, b in ends
    )


def _stems(claims: Sequence[Claim]) -> set[str]:
    return {stem(word) for claim in claims for use in claim.uses for word in content(use.phrase)}


def _numbers_left_over(best: Assembled) -> Iterator[Remark]:
    """A number that was not understood must not pass for a missing one."""
    known = _stems(best.used)
    has_gap = _has_gap(best.reading.model)
    admitted = any("not known" in remark.reason for remark in best.reading.set_aside)
    for claim in best.unused:
        words = {word.text for word in split_words(claim.span.text)} - FUNCTION_WORDS
        if claim.kind in (Kind.THRESHOLD, Kind.TOTAL) or not has_gap:
            continue
        if known & set(map(stem, words)) or (claim.kind is not Kind.ASIDE and not admitted):
            yield Remark(claim.span, f"a number is missing, and its {claim.written} may be the one")


def _has_gap(model: Model) -> bool:
    """Whether some observed variable has fewer numbers than its table has rows."""
    rows: dict[str, int] = defaultdict(int)
    for stated in model.stated:
        rows[stated.probability.events[0].variable] += 1
    return any(
        rows[name] < 2 ** len(set(model.graph.parents[name]) - model.latent)
        for name in model.variables
        if name not in model.latent and name not in model.mechanisms
    )


def _ragged_tables(best: Assembled) -> Iterator[Remark]:
    """Rows of one table with unlike conditions point to one variable under two names."""
    from butfor.model.statements import Stated

    seen: dict[str, frozenset[str]] = {}
    for source in best.reading.sources:
        if isinstance(source.statement, Stated) and source.statement.probability.given:
            probability = source.statement.probability
            conditions = frozenset(event.variable for event in probability.given)
            target = probability.events[0].variable
            if seen.setdefault(target, conditions) != conditions:
                odd = " and ".join(sorted(seen[target] ^ conditions))
                yield Remark(
                    source.span,
                    f"its conditions do not match the other numbers for {target} ({odd})",
                )


def _difference(best: Candidate, rival: Candidate) -> Remark:
    """Name the first thing on which two readings part."""
    for ours, theirs in zip(best.claims, rival.claims, strict=True):
        if ours != theirs:
            return Remark(ours.span, "it can be read in two ways, which give different answers")

    def relation(candidate: Candidate, one: Phrase, other: Phrase) -> bool | None:
        (variable, state), (other_variable, other_state) = map(
            candidate.places.__getitem__, (one, other)
        )
        return state == other_state if variable == other_variable else None

    spans = {use.phrase: claim.span for claim in reversed(best.claims) for use in claim.uses}
    for one, other in combinations(best.places, 2):
        if relation(best, one, other) != relation(rival, one, other):
            span = spans.get(other) or spans.get(one) or best.claims[-1].span
            pair = f'"{" ".join(one)}" and "{" ".join(other)}"'
            return Remark(span, f"the answer depends on whether {pair} mean the same thing")
    raise AssertionError("two candidates are the same")
