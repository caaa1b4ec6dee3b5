"""The account of a story's numbers: where each of a model's comes from, and which are left over."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from butfor.model.expressions import Compare, Constant, Expression, Normal, Sum
from butfor.model.mechanisms import inputs, operands
from butfor.model.model import Model
from butfor.model.notation import write_query
from butfor.model.reading import Span
from butfor.model.statements import Number, Stated
from butfor.read.with_llm.mentions import Kind, Mention, find_mentions
from butfor.read.with_llm.passages import Passages, overlaps, stems
from butfor.read.with_llm.tracing import (
    Row,
    Trace,
    row_of,
    same,
    subject_of,
    traces,
    worked_out,
)

_SHARED_BY_VARIABLES = re.compile(r"\b(?:each|both|either|apiece|independently|same|alike)\b", re.I)
_SHARED_BY_ROWS = re.compile(
    r"\b(?:every|any|regardless|whether|whatever|matter|or|otherwise|unless|else|other|rest)\b",
    re.I,
)


class Ledger:
    def __init__(self, story: Passages, model: Model, set_aside: Sequence[Span]) -> None:
        self._story, self._model, self._set_aside = story, model, set_aside
        self._mentions = find_mentions(story)
        self._users: dict[Mention, list[Stated]] = {}
        self._rows: dict[Row, list[Stated]] = {}
        for stated in model.stated:
            self._rows.setdefault(row_of(stated), []).append(stated)

    def trace(self, stated: Stated, quoted: Sequence[Span], working: str = "") -> Trace | None:
        """Where the statement's number comes from: its quotations, or failing those, anywhere."""
        nearby = [self._story.around(span) for span in quoted]
        row = self._rows[row_of(stated)]
        states = len(self._model.states(stated.probability.events[0].variable)) or 2
        for places in (quoted, nearby, None) if quoted else (None,):
            mentions = self._within(places)
            found = worked_out(stated.number, working, mentions)
            ways = [found] if found else traces(stated, row, states, mentions)
            ways = [way for way in ways if places or self._is_free(way, stated)]
            if ways:
                best = min(ways, key=lambda way: self._cost(way, stated))
                for mention in best.mentions:
                    self._users.setdefault(mention, []).append(stated)
                return best
        return None

    def take(self, value: float, quoted: Sequence[Span], working: str = "") -> Mention | None:
        """The mention of a coefficient or threshold. Its sign may be in the words."""
        for places in (quoted, None):
            mentions = self._within(places)
            fitting = [
                each
                for each in mentions
                if each.kind is not Kind.EVENNESS and same(abs(each.number.value), abs(value))
            ]
            if fitting:
                taken = [min(fitting, key=lambda each: (each in self._users, not each.owed))]
            elif found := worked_out(Number(abs(value)), working, mentions):
                taken = list(found.mentions)
            else:
                continue
            for mention in taken:
                self._users.setdefault(mention, [])
            return taken[0]
        return None

    def left_over(
        self, quoted: Sequence[Span], sources: Sequence[Span], rules: Sequence[Span]
    ) -> list[Mention]:
        """The numbers that are neither used nor set aside.

        `quoted` are the words that the llm quotes, `sources` the sentences that gave anything, and
        `rules` those that gave more than probabilities.
        """
        taken = [mention for mention in self._users if mention.kind is not Kind.CERTAINTY]
        amounts = {mention.number.value for mention in taken}
        for stated in self._model.stated:
            if counts := stated.number.counts:
                amounts |= {*counts, counts[1] - counts[0]}
        takes_amounts = self._model.continuous or any(each.kind is Kind.AMOUNT for each in taken)
        labels = [*self._model.variables, *(s for v in self._model.categories.values() for s in v)]
        in_labels = set(re.findall(r"\d+", " ".join(labels)))
        settled = [*self._set_aside, *(mention.span for mention in self._users)]

        def is_settled(mention: Mention) -> bool:
            if not mention.owed or overlaps(mention.span, settled):
                return True
            if mention.kind is Kind.CERTAINTY:
                # Such words have many other uses, so they matter only if something is missing.
                return not self._gaps or overlaps(mention.span, rules)
            if mention.kind is Kind.SHARE:
                return self._says_nothing_new(mention)
            # Where nothing is counted or measured, "over 65" only describes a variable.
            read = [*quoted, *sources] if self._stands_alone(mention) else quoted
            describes = not takes_amounts and overlaps(mention.span, read)
            return describes or mention.number.value in amounts or mention.span.text in in_labels

        return [mention for mention in self._mentions if not is_settled(mention)]

    def _within(self, places: Sequence[Span] | None) -> list[Mention]:
        return [each for each in self._mentions if places is None or overlaps(each.span, places)]

    def _stands_alone(self, amount: Mention) -> bool:
        """Two amounts in a sentence may be a count and its total."""
        beside = self._within([self._story.around(amount.span)])
        return sum(each.owed and each.kind is Kind.AMOUNT for each in beside) == 1

    def _is_free(self, way: Trace, stated: Stated) -> bool:
        """Without a quotation, a number that has its use must not also fill a gap."""
        first = way.mentions[0]
        sentence = self._story.sentence_at(first.span.start)
        if first.kind is Kind.CERTAINTY:
            return first.owed or self._is_about(first, stated)
        if way.distance and overlaps(first.span, self._set_aside):
            return False
        users = [self._users.get(mention, []) for mention in way.mentions]
        if first.kind is Kind.EVENNESS or any(
            all(_restates(stated, way.number, user) for user in some) for some in users
        ):
            return True
        if way.distance > 1 or any(row_of(user) == row_of(stated) for user in users[0]):
            return False
        is_same_table = all(subject_of(user) == subject_of(stated) for user in users[0])
        shared_by_rows = is_same_table and _SHARED_BY_ROWS.search(sentence.text)
        return bool(shared_by_rows or _SHARED_BY_VARIABLES.search(sentence.text))

    def _is_about(self, word: Mention, stated: Stated) -> bool:
        """A "no" or an "only" gives no number where it speaks of other things, or beside one."""
        clause = self._story.clause_at(word.span.start)
        if overlaps(clause, [self._story.question, *self._set_aside]):
            return False
        if any(each.kind is Kind.SHARE for each in self._within([clause])):
            return False
        words = stems([clause.text])
        conditions = (event.variable for event in stated.probability.given)
        return bool(words & stems(subject_of(stated)) and words & stems(conditions))

    def _cost(self, way: Trace, stated: Stated) -> tuple[bool, bool, bool, int]:
        """A number that is still unused comes first, so that two alike go to two statements."""
        first = way.mentions[0]
        is_spent = all(mention in self._users for mention in way.mentions)
        around = self._story.sentence_at(first.span.start).text
        affinity = len(stems([write_query(stated.probability)]) & stems([around]))
        is_derived = way.distance > 0
        return overlaps(first.span, self._set_aside), is_spent, is_derived, way.distance - affinity

    def _says_nothing_new(self, share: Mention) -> bool:
        """Whether it repeats a stated number, or completes its row as in "40% do, 60% don't"."""
        sentence, value = self._story.around(share.span), share.number.value
        for other, users in self._users.items():
            for stated in users:
                if not self._gaps.isdisjoint(subject := subject_of(stated)):
                    continue
                rest = 1 - sum(each.number.value for each in self._rows[row_of(stated)])
                if overlaps(other.span, [sentence]) and same(rest, value):
                    return True
                if same(other.number.value, value) and self._is_repeat(share, other, subject):
                    return True
        return False

    def _is_repeat(self, one: Mention, other: Mention, subject: frozenset[str]) -> bool:
        """Either of two equal numbers may belong in a gap, if its sentence names that variable."""
        own = stems(subject)
        lacking = stems(self._gaps) - own
        sentences = (stems([self._story.around(each.span).text]) for each in (one, other))
        return not self._gaps or all(words & own and not words & lacking for words in sentences)

    @cached_property
    def _gaps(self) -> frozenset[str]:
        """The variables that have no table of probabilities, or one that lacks a row."""
        model = self._model
        rows = Counter(
            (name, frozenset(event.variable for event in given))
            for subject, given, _ in self._rows
            for name in subject
        )
        unfinished = (
            name
            for (name, conditions), count in rows.items()
            if count < math.prod(len(model.states(each)) for each in conditions)
        )
        described = {name for name, given in rows if given or not model.graph.parents[name]}
        bare = set(model.variables).difference(described, model.mechanisms, model.latent)
        return frozenset((*unfinished, *bare))


def _restates(stated: Stated, number: Number, other: Stated) -> bool:
    """Whether it only repeats the other, or gives another state's share in the same row."""
    is_repeat = same(number.value, other.number.value)
    return row_of(stated) == row_of(other) and (
        stated.probability != other.probability or is_repeat
    )


def constants(expression: Expression, model: Model) -> Iterator[tuple[float, bool]]:
    """The numbers in a mechanism, each with whether the story must mention it.

    It need not give the 2 of `a + b + c >= 2`, which may be "a majority".
    """
    match expression:
        case Compare(Sum(terms), _, Constant(float() | int() as bar)) if _is_a_tally(
            (weight for weight, _ in terms), expression, model
        ) and 0 <= bar <= len(terms):
            yield bar, False
            return
        case Constant(float() | int() as value) if not isinstance(value, bool):
            yield value, value != 0
        case Normal(mean, deviation):
            yield from ((mean, mean != 0), (deviation, deviation != 0))
        case Sum(terms):
            yield from ((weight, abs(weight) != 1) for weight, _ in terms)
    for operand in operands(expression):
        yield from constants(operand, model)


def _is_a_tally(weights: Iterable[float], expression: Expression, model: Model) -> bool:
    return set(weights) == {1} and model.continuous.isdisjoint(inputs(expression))
