"""HCR-Reasoner's decision table (Zhang et al., arXiv 2505.08750), as nine numbered rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.judging.setting import FACTORS, Event, Setting

SIMULTANEOUS, SUCCESSIVE = 4, 7
"""The two rules that leave the verdict to a comparison with the event's rivals."""

_RULES = {
    1: ("difference-maker", "it was both sufficient and necessary"),
    2: ("preemption", "no other sufficient event came before it"),
    3: ("preempted", "an earlier event was already sufficient"),
    4: ("overdetermination", "it was one of the events that sufficed at once, and {}"),
    5: ("norm violation", "it was needed, with other events, and it broke a norm"),
    6: ("intention", "it was needed, with other events, and done in knowledge of the outcome"),
    7: ("order", "it was needed, with other events, and {}"),
    8: ("background", "it was a normal one among events that were needed at the same time"),
    9: ("no causal path", "the outcome did not depend on it, and it did not bring it about"),
}
_COMPARED = {
    (SIMULTANEOUS, True): "no other is more responsible",
    (SIMULTANEOUS, False): "another is more responsible",
    (SUCCESSIVE, True): "is more responsible than they are",
    (SUCCESSIVE, False): "is no more responsible than they are",
}


@dataclass(frozen=True)
class Ruling:
    event: Event
    rule: int
    yes: bool | None
    """`None` until the comparison of rule 4 or 7 is made."""
    rivals: tuple[Event, ...] = ()

    def explain(self, outcome: str) -> str:
        name, reason = _RULES[self.rule]
        reason = reason.format(_COMPARED.get((self.rule, bool(self.yes))))
        verdict = "is" if self.yes else "is not"
        return (
            f'"{self.event.description}" {verdict} a cause of "{outcome}", '
            f"by rule {self.rule} ({name}): {reason}."
        )


def rule_on(event: Event, events: Sequence[Event]) -> Ruling:
    """The first rule that matches. A factor that is not known counts as false."""
    others = [each for each in events if each is not event]
    if _is_redundant(event):
        rivals = tuple(filter(_is_redundant, others))
        if all(rival.order == event.order for rival in rivals):
            return Ruling(event, SIMULTANEOUS, None if rivals else True, rivals)
        earliest = all(event.order <= rival.order for rival in rivals)
        return Ruling(event, 2 if earliest else 3, earliest, rivals)
    if event.sufficient:
        return Ruling(event, 1, True)
    if not _is_joint(event):
        return Ruling(event, 9, False)
    rivals = tuple(filter(_is_joint, others))
    if event.norm_violated or event.behavior_intended:
        return Ruling(event, 5 if event.norm_violated else 6, True, rivals)
    if any(rival.order != event.order for rival in rivals):
        return Ruling(event, SUCCESSIVE, None, rivals)
    return Ruling(event, 8, False, rivals)


def settled(ruling: Ruling, compare: Callable[[Ruling], bool]) -> Ruling:
    return replace(ruling, yes=compare(ruling)) if ruling.yes is None else ruling


def conclude(setting: Setting, rulings: Sequence[Ruling], notes: Notes) -> StatedAnswer:
    """Yes if any focal event is a cause. The notes get the rule, and the factors behind it."""
    deciding = next((each for each in rulings if each.yes), rulings[0] if rulings else None)
    if deciding is None:
        notes.steps["explanation"] = "The question asks about none of the story's causal events."
        return StatedAnswer.verdict(False)
    explained = [deciding] if deciding.yes else rulings
    notes.steps["explanation"] = " ".join(each.explain(setting.outcome) for each in explained)
    notes.fields["rule"] = deciding.rule
    note_factors(deciding.event, notes)
    return StatedAnswer.verdict(bool(deciding.yes))


def note_factors(event: Event, notes: Notes) -> None:
    marks = {name: getattr(event, name) for name in FACTORS}
    notes.fields |= {name: None if mark is None else int(mark) for name, mark in marks.items()}


def _is_redundant(event: Event) -> bool:
    # HCR-Bench omits `necessary` here and there. Wherever it has both, the two are equal.
    necessary = event.halpern_pearl if event.necessary is None else event.necessary
    return bool(event.sufficient and not necessary)


def _is_joint(event: Event) -> bool:
    needed = event.necessary if event.halpern_pearl is None else event.halpern_pearl
    return bool(needed and not event.sufficient)
