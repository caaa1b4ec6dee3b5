"""The question in words, and the instruction that follows it."""

from __future__ import annotations

from random import Random

from butfor.generator.question import Question
from butfor.generator.story import Story, Table
from butfor.generator.wording import english, facts
from butfor.generator.wording.phrases import Phrases
from butfor.model.events import Event

_GROUND_RULES = (
    "Rely only on the facts given: there are no other causal links or common causes, and what "
    "people say or believe is not a fact."
)
_CONTRADICTION = 'If the facts, those in the question included, conflict, answer "contradictory".'
_HOW_TO_ANSWER = {
    "number": "Give a number, to three decimal places. If the facts only narrow it to a range, "
    "give the lowest and highest possible values.",
    "yes-no": 'Answer "yes" or "no". If the facts allow either, answer "undetermined".',
    "choice": 'Give one option. If the facts do not settle which, answer "undetermined".',
}
_CASES = (
    "We pick {a} at random and learn only that {it} {does}.",
    "All that is known about one {one} is that {it} {does}.",
    "Consider {a}, chosen at random from those {who} {do}.",
)
_ACTIONS = (
    "Suppose that we intervene to make sure that {everyone}.",
    "Imagine stepping in so that {everyone}, whatever would otherwise have happened.",
    "An experiment overrides the usual causes and ensures that {everyone}.",
)
_IMAGININGS = (
    "Now imagine that we had stepped in to make sure that this same {one} {does}",
    "Suppose that, contrary to fact, an intervention had ensured that this very {one} {does}",
)


def instruction(form: str) -> str:
    """The same for every item of a form, so it tells nothing of the answer."""
    return f"{_GROUND_RULES} {_HOW_TO_ANSWER[form]} {_CONTRADICTION}"


def options(words: Phrases, question: Question) -> tuple[str, ...]:
    if not question.is_choice:
        return ()
    events = [change.event for change in question.changes]
    if question.task == "interventional":
        return tuple(f"make sure that {words.everyone(event)}" for event in events)
    return tuple(f"{words.the} {words.does(event)}" for event in events)


def premise(words: Phrases, story: Story) -> str:
    if not (given := story.premise):
        return ""
    node = story.nodes[given.variable]
    assert isinstance(node.mechanism, Table)
    group = words.group(map(Event, node.mechanism.given, given.row))
    claim = f"among {group}, {facts.shares(words, node, given.chances)}"
    if given.supposed:
        return f"For this question, replace the figure given above and assume that {claim}. "
    return f"Bear in mind that {claim}. "


def ask(rng: Random, words: Phrases, question: Question) -> str:
    # Drawn first, so that hiding an observation does not reword the rest.
    case, action, imagining = rng.choice(_CASES), rng.choice(_ACTIONS), rng.choice(_IMAGININGS)
    known = question.facts + question.evidence
    parts = {"a": words.a, "it": words.it, "one": words.one, "who": words.who}
    opening = case.format(does=words.does(*known), do=words.do(*known), **parts) if known else ""
    subject = f"this {words.one}" if known else f"{words.a} picked at random"
    if question.is_choice:
        listed = (f"({'ABC'[i]}) {each}" for i, each in enumerate(options(words, question)))
        lead = "" if question.task == "interventional" else f"{opening} "
        return "\n".join([lead + _which(words, question), *listed])
    if question.task == "observational":
        return f"{opening} {_how_much(words, question, subject)}".lstrip()
    change = question.changes[0]
    parts["does"] = words.does(change.event)
    if question.task == "interventional":
        among = f"afterwards, among {words.group(known)}, " if known else "afterwards, "
        asked = _how_much(words, question, f"{words.a} picked at random", among)
        return f"{action.format(everyone=words.everyone(change.event))} {asked}"
    if question.task == "counterfactual":
        imagined = imagining.format(**parts) + _held(words, question)
        return f"{opening} {imagined}. {_how_much(words, question, words.the, 'in that case, ')}"
    blame = (
        f"{words.the} {words.does(question.outcome)} because {words.it} {parts['does']}, in the "
        f"sense that {words.it} {_undone(words, question)} had we made sure that {words.it} "
        f"{words.does(Event(change.variable, change.other))}"
    )
    return f"{opening} {_probability(question, blame)}"


def _how_much(words: Phrases, question: Question, subject: str, lead: str = "") -> str:
    imagined = question.task == "counterfactual"
    measure = words.nodes[question.outcome.variable].concept.measure
    if question.mean_of and measure:
        verb = "would be" if imagined else "is"
        return english.sentence(
            f"{lead}what {verb} the expected {measure.noun}, in {measure.unit}, of {subject}?"
        )
    happens = words.would(question.outcome) if imagined else words.does(question.outcome)
    return _probability(question, f"{subject} {happens}", lead)


def _probability(question: Question, clause: str, lead: str = "") -> str:
    if not question.limit:
        return english.sentence(f"{lead}what is the probability that {clause}?")
    relation, limit = question.limit
    bound = f"{'more' if relation == '>' else 'less'} than {english.number(limit)}"
    return english.sentence(f"{lead}is there a probability of {bound} that {clause}?")


def _held(words: Phrases, question: Question) -> str:
    if not question.mediator:
        return ""
    return (
        f", while holding {words.noun(question.mediator)} exactly as it would have been without "
        "that intervention"
    )


def _undone(words: Phrases, question: Question) -> str:
    name, state = question.outcome.variable, question.outcome.state
    return words.would(
        Event(name, not state) if isinstance(state, bool) else Event(name, state, "!=")
    )


def _which(words: Phrases, question: Question) -> str:
    if question.task == "observational":
        return f"Which of these is most likely to be true of this {words.one}?"
    does = words.does(question.outcome)
    if question.task == "interventional":
        among = f"among {words.group(question.evidence)}, " if question.evidence else ""
        return (
            f"We can intervene in just one of these ways. Afterwards, {among}which would give the "
            f"highest probability that {words.a} {does}?"
        )
    return (
        f"Which of these is most likely to be a reason why {words.the} {does}? A reason must be "
        f"true of {words.the}, and be such that {words.the} {_undone(words, question)} had we "
        "stepped in to make it false."
    )
