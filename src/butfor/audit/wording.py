"""The sentence that a person can quote, and the assumptions that it rests on."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from butfor.audit.findings import Audit, Finding, Route
from butfor.audit.planning import MOST_NAMED, Plan
from butfor.audit.study import Study


def digits(audit: Audit) -> int:
    """Decimals enough for three figures of the effect, and two of its interval's width."""
    effect = audit.estimates["effect"]
    main = audit.estimates["naive"] if effect.estimate is None else effect
    low, high = ((end or 0) * (100 if audit.binary else 1) for end in (main.low, main.high))
    size = max(abs(low), abs(high)) or 1
    finest = min(size / (10 if audit.binary else 100), max((high - low) / 20, size / 1e5))
    return max(1 if audit.binary else 0, -math.floor(math.log10(finest)))


class Wording:
    def __init__(self, audit: Audit, study: Study, plan: Plan) -> None:
        self._audit, self._study, self._plan = audit, study, plan
        self._treatment, self._outcome = study.treatment.name, study.outcome.name
        self._mediator = study.mediator.name if study.mediator else ""
        self._instrument = study.instrument.name if study.instrument else ""

    def summary(self) -> str:
        if (others := len(self._audit.arms) - 2) < 1 or not self._audit.contrasts:
            return self._main_finding()
        more = "one more value" if others == 1 else f"{others} more values"
        return (
            f"{self._main_finding()} {self._treatment} has {more}, also compared with the baseline."
        )

    def _main_finding(self) -> str:
        audit, study = self._audit, self._study
        naive, effect = audit.estimates["naive"], audit.estimates["effect"]
        adjusted = f"Adjusted for {_listed(audit.adjusted_for)}, " if audit.adjusted_for else ""
        raw = f"; the naive figure is {self._amount(naive.estimate)}"
        match audit.route:
            case Route.NONE:
                return (
                    f"{self._association(naive)}, but the effect is not identified: "
                    f"{self._plan.obstacle}. {self._range(effect)}."
                )
            case Route.UNADJUSTED if not study.is_paired:
                limits = self._range(audit.estimates.get("bounds"), "Otherwise t")
                return (
                    f"{self._association(naive)}. That is its effect only if nothing causes both, "
                    f"as when {self._treatment} is set at random. {limits}."
                )
            case Route.INSTRUMENT if audit.strength and audit.strength.robust_low is None:
                return f"{self._instrument} is too weak an instrument to bound the effect{raw}."
            case Route.INSTRUMENT:
                return f"With {self._instrument} as instrument, {self._effect(effect)}{raw}."
            case Route.FRONT_DOOR:
                return f"By the front door {self._mediator}, {self._effect(effect)}{raw}."
            case Route.MEDIATION:
                direct, indirect = audit.estimates["direct"], audit.estimates["indirect"]
                return (
                    f"{adjusted or 'In all, '}{self._effect(effect)}. Of that, "
                    f"{self._interval(indirect)} goes through {self._mediator}, and "
                    f"{self._interval(direct)} does not."
                )
        if adjusted:
            return f"{adjusted}{self._effect(effect)}{raw}."
        ground = "With each cluster seen in every arm" if study.is_paired else "Under the graph"
        return f"{ground}, {self._effect(effect)}."

    def assumptions(self) -> Iterator[str]:
        audit, study = self._audit, self._study
        treatment, outcome, mediator = self._treatment, self._outcome, self._mediator
        controls = (
            audit.adjusted_for if len(audit.adjusted_for) <= MOST_NAMED else ["the confounders"]
        )
        beyond = f" beyond {_listed(controls)}" if controls else ""
        match audit.route:
            case Route.NONE:
                yield from audit.estimates["effect"].assumptions
            case Route.INSTRUMENT:
                yield (
                    f"{self._instrument} affects {outcome} only through {treatment}, and shares "
                    f"no cause with it{beyond}."
                )
                yield (
                    f"{self._instrument} moves {treatment} in one direction only. The effect is "
                    "that on the rows which it moves, and on all only if they are typical."
                )
            case Route.FRONT_DOOR:
                yield (
                    f"{treatment} affects {outcome} only through {mediator}, which their common "
                    "causes do not touch."
                )
            case _ if study.is_paired:
                yield f"Within a cluster, the arms differ in nothing but {treatment}."
            case _:
                yield f"{treatment} and {outcome} have no unmeasured common cause{beyond}."
                if controls:
                    yield f"{treatment} does not affect {_listed(controls, 'or')}."
        if audit.route is Route.MEDIATION:
            yield (
                f"{mediator} shares no cause with {treatment} or {outcome}{beyond}, not even one "
                f"that {treatment} brings about. A random {treatment} does not ensure this."
            )
            if not audit.interaction:
                yield f"{mediator} has the same effect whatever {treatment} is (no interaction)."
        yield from self._regressions()
        if audit.missing:
            yield "The rows that lack a value are like the others."
        unit = "Observations" if audit.clusters is None else "Clusters"
        yield f"{unit} are independent of one another."

    def _regressions(self) -> Iterator[str]:
        audit, study = self._audit, self._study
        if not study.has_arms:
            yield f"{self._outcome} changes in a straight line with {self._treatment}."
        if "standardised" in audit.estimates and "robust" in audit.estimates["effect"].label:
            yield f"One of two regressions is right: of {self._outcome}, or of {self._treatment}."
        elif audit.route is not Route.NONE and any(
            not column.is_discrete for column in (*study.confounders, study.mediator) if column
        ):
            yield f"The regression of {self._outcome} has the right form."

    def _change(self) -> str:
        study = self._study
        if not study.has_arms:
            return f"one unit more of {self._treatment}"
        return f"{study.arm(len(study.treatment.labels) - 1)} rather than {study.arm(0)}"

    def _effect(self, effect: Finding) -> str:
        unclear = (effect.low or 0) <= 0 <= (effect.high or 0)
        doubt = ", which does not rule out no effect" if unclear else ""
        return f"{self._change()} changes {self._outcome} by {self._interval(effect)}{doubt}"

    def _association(self, naive: Finding) -> str:
        return (
            f"In these rows, {self._change()} is associated with a difference in {self._outcome} "
            f"of {self._interval(naive)}"
        )

    def _range(self, bounds: Finding | None, opening: str = "T") -> str:
        if bounds is None or bounds.low is None:
            return f"{opening}he data put no bounds on the effect"
        return (
            f"{opening}he data only bound the effect between {self._number(bounds.low)} and "
            f"{self._amount(bounds.high)}"
        )

    def _interval(self, finding: Finding) -> str:
        ends = f"{self._number(finding.low)} to {self._number(finding.high)}"
        return f"{self._amount(finding.estimate)} (95% interval {ends})"

    def _amount(self, value: float | None) -> str:
        return self._number(value) + " points" * self._audit.binary

    def _number(self, value: float | None) -> str:
        return f"{(value or 0) * (100 if self._audit.binary else 1):+z,.{digits(self._audit)}f}"


def strength_to_explain(audit: Audit) -> str | None:
    """How strong an unmeasured common cause would have to be to explain the result away."""
    if (found := audit.sensitivity) is None:
        return None
    further = " left by the adjustment" if audit.adjusted_for else ""
    sentence = (
        "To explain this away, an unmeasured common cause would have to account for "
        f"{found.robustness_value:.1%} of the variance{further} in both {audit.treatment} and "
        f"{audit.outcome} (the robustness value)"
    )
    if found.e_value is None:
        return f"{sentence}."
    return (
        f"{sentence}, or go with a risk ratio of {found.e_value:.2f} for both (the E-value; "
        f"{found.e_value_of_interval:.2f} for the interval to reach zero)."
    )


def _listed(names: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(names[:-1])} {word} {names[-1]}" if len(names) > 1 else names[0]
