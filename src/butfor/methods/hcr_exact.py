"""The llm writes a story's mechanisms and norms; the engine computes what `hcr` asks it for."""

from functools import partial

from butfor.llm.conversation import Conversation, say_until_parsed
from butfor.llm.stated import StatedAnswer
from butfor.methods._notes import Notes
from butfor.methods.base import Method, Problem, prompt
from butfor.methods.judging.computed import compute_case
from butfor.methods.judging.questions import solve
from butfor.methods.judging.rules import SIMULTANEOUS, Ruling, conclude, rule_on, settled
from butfor.methods.judging.setting import MOST_EVENTS

_REPAIRS = 2
_TIE = 1e-9


def judge(problem: Problem, notes: Notes) -> Conversation[StatedAnswer | None]:
    asking = prompt("hcr/exact", story=problem.story, most=MOST_EVENTS)
    case = yield from say_until_parsed(asking, compute_case, "model", _REPAIRS)
    setting, strengths = case.setting, case.strengths
    notes.steps |= {"model": str(case.model), **setting.to_steps()}
    notes.steps["strengths"] = {event.description: value for event, value in strengths.items()}

    def is_stronger(ruling: Ruling) -> bool:
        lead = strengths[ruling.event] - max(strengths[rival] for rival in ruling.rivals)
        return lead > (-_TIE if ruling.rule == SIMULTANEOUS else _TIE)

    # A backup that never took effect is sufficient, and may come first, yet it caused nothing.
    causes = [event for event in setting.events if event.halpern_pearl]
    rulings = [
        settled(rule_on(event, causes), is_stronger) if event in causes else Ruling(event, 9, False)
        for event in setting.focal
    ]
    notes.fields["strength"] = max((strengths[event] for event in setting.focal), default=None)
    return conclude(setting, rulings, notes)


METHOD = Method(partial(solve, judge=judge), most_calls=1 + _REPAIRS, oracle=True)
