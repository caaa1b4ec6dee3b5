"""HCR-Reasoner's rules on a set's annotated factors, with no llm: the ceiling of `hcr`."""

from butfor.llm.messages import Unusable
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Options, Problem, Result
from butfor.methods.judging.questions import with_verdict
from butfor.methods.judging.rules import SIMULTANEOUS, Ruling, conclude, rule_on, settled
from butfor.methods.judging.setting import Event, Setting


def solve(problem: Problem, options: Options) -> Result:
    if "hcr" not in problem.annotations:
        raise Unusable("hcr-oracle needs a set with annotated factors, such as HCR-Bench")
    setting = Setting.annotated(problem.annotations["hcr"])
    notes = Notes(setting.to_steps(), {"question_kind": "cause"})
    rulings = [settled(rule_on(event, setting.events), _stand_in) for event in setting.focal]
    return with_verdict(Result(conclude(setting, rulings, notes), notes.steps, notes.fields))


def _stand_in(ruling: Ruling) -> bool:
    """For the llm's comparison. Rule 7 never says yes."""
    strongest = max(map(_weight, ruling.rivals))
    return ruling.rule == SIMULTANEOUS and _weight(ruling.event) >= strongest


def _weight(event: Event) -> int:
    """Among redundant causes, people rate an intended one higher and an abnormal one lower."""
    return bool(event.behavior_intended) - bool(event.norm_violated)


METHOD = Method(solve, most_calls=0, oracle=True)
