"""Sentences for links, tables, rules and measures. Each stands alone, so any order will do."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from butfor.generator.story import BINARY, HiddenCause, Level, Node, Row, Rule
from butfor.generator.wording import english
from butfor.generator.wording.phrases import Phrases
from butfor.model.events import Event

_LINKS = (
    "{causes} directly {affect} {effect}.",
    "{causes} {have} a direct effect on {effect}.",
    "{effect} is directly influenced by {causes}.",
    "{effect} depends directly on {causes}.",
)
_HIDDEN = (
    "{noun}, which nobody has measured, affects both {first} and {second}.",
    "both {first} and {second} are also influenced by {noun}, for which there are no records.",
    "an unobserved factor, {noun}, has a direct effect on {first} and on {second}.",
)
_RULES = (
    "{a} {does} exactly when {it} {condition}.",
    "{a} {does} if {it} {condition}, and never otherwise.",
    "if {a} {condition}, then as a result {it} {does}, without fail; otherwise that never happens.",
)
SHARES = (
    "among {group}, {shares}.",
    "of the {group}, {shares}.",
    "looking only at {group}, we find that {shares}.",
    "records of {group} show that {shares}.",
)
CHANCES = (
    "{a} {who} {condition} {does} with probability {chance}.",
    "if {a} {condition}, the chance that {it} {does} is {chance}.",
    "for {a} {who} {condition}, the probability that {it} {does} is {chance}.",
)
_ROOT_SHARES = ("of all {many}, {shares}.", "overall, {share} {many} {do}.")
_ROOT_CHANCES = (
    "the chance that {a} {does} is {chance}.",
    "{a} picked at random {does} with probability {chance}.",
)


def link(rng: Random, words: Phrases, node: Node) -> list[str]:
    if not node.parents:
        return []
    measure = node.concept.measure if node.measure else None
    several = len(node.parents) > 1
    return [
        rng.choice(_LINKS).format(
            causes=english.listing([words.noun(parent) for parent in node.parents]),
            effect=measure.noun if measure else node.concept.noun,
            affect="affect" if several else "affects",
            have="each have" if several else "has",
        )
    ]


def hidden_cause(rng: Random, words: Phrases, cause: HiddenCause) -> str:
    if cause.outsider:
        second = f"whether {words.a} {english.conjugate(cause.outsider)}"
    else:
        second = words.noun(cause.second)
    return rng.choice(_HIDDEN).format(noun=cause.noun, first=words.noun(cause.first), second=second)


def rule(rng: Random, words: Phrases, node: Node, mechanism: Rule) -> list[str]:
    condition = words.does(*mechanism.events, joiner=mechanism.joiner)
    if mechanism.joiner == "or" and len(mechanism.events) > 1:
        condition += " (or both)" if len(mechanism.events) == 2 else " (any one is enough)"
    does = words.does(Event(node.name))
    return [rng.choice(_RULES).format(a=words.a, it=words.it, does=does, condition=condition)]


def level(words: Phrases, node: Node, mechanism: Level) -> list[str]:
    measure = node.concept.measure
    assert measure
    steps = [
        f"{'plus' if shift > 0 else 'minus'} {abs(shift):.10g} if {words.the} {words.does(event)}"
        for event, shift in mechanism.shifts
    ]
    noise = (
        f"plus a random amount that is fixed for each {words.one}, independent of everything "
        f"else, and normally distributed with mean 0 and standard deviation "
        f"{mechanism.deviation:.10g}"
    )
    total = ", ".join([f"{mechanism.base:.10g}", *steps, noise])
    return [
        f"{words.a}'s {measure.noun}, in {measure.unit}, is {total}.",
        f"{words.a} {words.does(Event(node.name))} exactly when {words.its} {measure.noun} is "
        f"above {mechanism.threshold:.10g} {measure.unit}.",
    ]


class RowStyle:
    """One way to word the rows of a table, as a writer would keep to within it."""

    def __init__(self, rng: Random, templates: Sequence[str]) -> None:
        self.template = rng.choice(templates)
        self.as_share = self.template in SHARES
        self.root = rng.choice(_ROOT_SHARES if self.as_share else _ROOT_CHANCES)
        self.form = rng.choice(english.SHARE_FORMS if self.as_share else english.CHANCE_FORMS)
        if self.form == "in" and "with probability" in self.template + self.root:
            self.form = "percent"

    def row(
        self, words: Phrases, node: Node, given: Sequence[str], row: Row, chances: Sequence[float]
    ) -> str:
        condition = tuple(map(Event, given, row))
        if node.states != BINARY:
            template = (self.template if self.as_share else SHARES[0]) if row else _ROOT_SHARES[0]
            listed = shares(words, node, chances, self.form if self.as_share else "percent")
            return template.format(group=words.group(condition), shares=listed, many=words.many)
        template, event = self.template if row else self.root, Event(node.name)
        amount = english.number(chances[1], self.form)
        if self.as_share:
            do, group = words.do(event), words.group(condition)
            share = amount if " in " in amount else f"{amount} of"
            return template.format(
                group=group, shares=f"{amount} {do}", share=share, do=do, many=words.many
            )
        return template.format(
            a=words.a,
            it=words.it,
            who=words.who,
            condition=words.does(*condition),
            does=words.does(event),
            chance=amount,
        )


def shares(words: Phrases, node: Node, chances: Sequence[float], form: str = "percent") -> str:
    """ "30% smoke", or such a share for each state."""
    return english.listing(
        [
            f"{english.number(chance, form)} {words.do(Event(node.name, state))}"
            for state, chance in zip(node.states, chances, strict=True)
            if state is not False
        ]
    )
