"""English for one condition, or several, in each grammatical position.

A mention is written «key|words» and a unit ⟦words⟧, and the labels are read off those marks.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from butfor.read.training.lexicon import Concept, Entry, Scene, scenes

# For each tense: "be", "be" denied, what denies a verb, the verb's form, and its form when denied.
_TENSES = {
    "plural": ("are", "are not|aren't", "do not|don't", 0, 0),
    "single": ("is", "is not|isn't", "does not|doesn't", 1, 0),
    "past": ("was", "was not|wasn't", "did not|didn't", 2, 0),
    "pasts": ("were", "were not|weren't", "did not|didn't", 2, 0),
    "perfect": ("has been", "has not been", "has not|hasn't", 3, 3),
    "perfects": ("have been", "have not been", "have not|haven't", 3, 3),
    "had": ("had been", "had not been|hadn't been", "had not|hadn't", 3, 3),
    "base": ("be", "not be", "not", 0, 0),
    "will": ("will be", "will not be|won't be", "will not|won't", 0, 0),
    "would": ("would be", "would not be", "would not|wouldn't", 0, 0),
    "have": ("have been", "not have been", "not have", 3, 3),
    "wouldhave": ("would have been", "would not have been", "would not have", 3, 3),
    "gerund": ("being", "not being", "not", 4, 4),
}
_AUXILIARIES = {
    "perfect": "has", "perfects": "have", "had": "had", "will": "will", "would": "would",
    "have": "have", "wouldhave": "would have",
}  # fmt: skip
_HAVE = ("have/has/had/had/having",) * 5 + (
    "get/gets/got/got/getting",
    "get/gets/got/got/getting",
    "develop/develops/developed/developed/developing",
    "receive/receives/received/received/receiving",
)
_OCCUR = (
    "occur/occurs/occurred/occurred/occurring",
    "happen/happens/happened/happened/happening",
)
_TRANSITIVE = (
    "treat vaccinate water service train insulate tutor screen inspect coat prune clean heat "
    "cool fertilise upgrade patch wrap seal coach fund audit polish test feed shade oil enrol "
    "treated vaccinated watered serviced trained screened inspected cleaned upgraded sealed"
)
_PREDICATES = ("adj", "pred", "who", "has", "verb")
_PEOPLE = (("person", "people"), ("individual", "individuals"), ("subject", "subjects"))


@dataclass(frozen=True, slots=True)
class Condition:
    key: str
    concept: Concept
    entries: tuple[Entry, ...]
    """The ways to say one of the concept's states."""
    negated: bool


class Phraser:
    """Words conditions for the sentences of one scene."""

    def __init__(self, rng: Random, scene: Scene) -> None:
        self.rng = rng
        self.scene = scene
        self.unit, self.units = scene.unit, scene.units
        if scene.is_people and rng.random() < 0.3:
            self.unit, self.units = rng.choice(_PEOPLE)
        self.that = "who" if scene.is_people and rng.random() < 0.85 else "that"
        self.contracts = rng.random() < 0.25
        self.uses_truth = rng.random() < 0.5

    def say(self, form: str, conditions: Sequence[Condition]) -> str:
        """`form` is a tense, "clause" with or without one, or a method below; "|or" may follow."""
        form, _, conjunction = form.partition("|")
        if form in ("group", "one"):
            return self.noun_phrase(conditions, plural=form == "group")
        if form == "with":
            return self.circumstance(conditions)
        if form.startswith("clause"):
            return self.clauses(conditions, form[7:] or "single", conjunction or "and")
        if form in _TENSES:
            return self.join([self.predicate(each, form) for each in conditions], conjunction)
        say: Callable[[Condition], str] = getattr(self, form)
        return self.join([say(each) for each in conditions], conjunction or "and")

    def join(self, parts: Sequence[str], conjunction: str = "") -> str:
        conjunction = conjunction or self.pick("and|and|and|and|but")
        if len(parts) < 3 or self.rng.random() < 0.5:
            return f" {conjunction} ".join(parts)
        return f"{', '.join(parts[:-1])}{self.pick('|,')} {conjunction} {parts[-1]}"

    def pick(self, choices: str) -> str:
        return self.rng.choice(choices.split("|"))

    def entry(self, condition: Condition, *kinds: str) -> Entry | None:
        fitting = [entry for entry in condition.entries if entry.kind in kinds]
        return self.rng.choice(fitting) if fitting else None

    def thing(self, condition: Condition) -> str:
        entry = self.entry(condition, "has") or self.entry(condition, "noun")
        return entry.text if entry else self.rng.choice(condition.concept.names)

    def denial(self, choices: str) -> str:
        return choices.split("|")[-1 if self.contracts else 0]

    def be(self, tense: str, negated: bool) -> str:
        return self.denial(_TENSES[tense][negated])  # type: ignore[arg-type]

    def inflect(self, verb: Entry, tense: str, negated: bool) -> tuple[str, str]:
        """The auxiliaries, and the verb itself."""
        _, _, denial, form, denied_form = _TENSES[tense]
        if not negated:
            return _AUXILIARIES.get(tense, ""), verb.verb(form)
        if tense in ("plural", "single", "past") and self.rng.random() < 0.08:
            return Entry("verb", "fail/fails/failed to").verb(form), verb.verb(0)
        return self.denial(denial), verb.verb(denied_form)

    def predicate(self, condition: Condition, tense: str) -> str:
        entry = self.entry(condition, *_PREDICATES) or Entry("has", self.thing(condition))
        negated = condition.negated
        able = self.entry(condition, "can")
        if able and tense in ("plural", "single", "past") and self.rng.random() < 0.6:
            modal = "could/could not" if tense == "past" else self.pick("can/cannot|can/can't")
            return f"{modal.split('/')[negated]} {_mark(condition, able.verb(0))}"
        if entry.kind == "verb":
            auxiliary, verb = self.inflect(entry, tense, negated)
            return f"{auxiliary} {_mark(condition, verb)}"
        if entry.kind == "has":
            have = Entry("verb", self.rng.choice(_HAVE))
            if negated and self.rng.random() < 0.55:
                lacking = self.pick("no|no|no|no|no|a lack of")
                thing = _mark(condition, _bare(entry.text))
                return f"{' '.join(self.inflect(have, tense, False))} {lacking} {thing}"
            return f"{' '.join(self.inflect(have, tense, negated))} {_mark(condition, entry.text)}"
        if entry.kind == "who":
            plural = tense in ("plural", "pasts", "perfects")
            article = "" if plural else "a"
            return f"{self.be(tense, negated)} {article} {_mark(condition, entry.who(plural))}"
        if negated and self.rng.random() < 0.06:
            lacking = self.pick("free of|out of|without|lacking")
            thing = _mark(condition, _bare(self.thing(condition)))
            return f"{self.be(tense, False)} {lacking} {thing}"
        return f"{self.be(tense, negated)} {_mark(condition, entry.text)}"

    def subject(self) -> str:
        pronoun = self.pick("she|he|someone|you") if self.scene.is_people else "it"
        return (
            pronoun if self.rng.random() < 0.25 else f"{self.pick('a|the|the|this')} ⟦{self.unit}⟧"
        )

    def clauses(self, conditions: Sequence[Condition], tense: str, conjunction: str) -> str:
        if len(conditions) > 1 and self.rng.random() < 0.3:
            predicates = [self.predicate(each, tense) for each in conditions]
            return f"{self.subject()} {self.join(predicates, conjunction)}"
        return self.join([self.clause(each, tense) for each in conditions], conjunction)

    def clause(self, condition: Condition, tense: str) -> str:
        negated = condition.negated
        flag = self.entry(condition, "flag")
        if flag and (self.uses_truth or self.rng.random() < 0.1):
            values = self.pick("true/false|" * 6 + "present/absent|on/off|active/inactive")
            copula = "=" if self.rng.random() < 0.08 else self.be(tense, False)
            return f"{_mark(condition, flag.text)} {copula} {values.split('/')[negated]}"
        entry = self.entry(condition, "state", "event")
        if entry and self.rng.random() < 0.8:
            if entry.kind == "state":
                rest = f"{self.be(tense, negated)} {entry.text}"
            else:
                rest = " ".join(self.inflect(entry, tense, negated))
            return _mark(condition, f"{entry.subject} {rest}")
        draw, thing = self.rng.random(), self.thing(condition)
        if draw < 0.12:
            thing = f"no {_mark(condition, _bare(thing))}" if negated else _mark(condition, thing)
            return f"there {self.be(tense, False)} {thing}"
        if draw < (0.5 if flag else 0.2):
            occurs = self.inflect(Entry("verb", self.rng.choice(_OCCUR)), tense, negated)
            return f"{_mark(condition, thing)} {' '.join(occurs)}"
        if draw < 0.24:
            state = "absent" if negated else "present"
            return f"{_mark(condition, thing)} {self.be(tense, False)} {state}"
        return f"{self.subject()} {self.predicate(condition, tense)}"

    def noun(self, condition: Condition) -> str:
        """As in "the chance of ..."."""
        entry = self.entry(condition, "noun", "has", "state", "event")
        draw = self.rng.random()
        is_invented = self.entry(condition, "flag") is not None
        if entry is None or draw < (0.05 if is_invented else 0.25):
            return self.predicate(condition, "gerund")
        if entry.subject:
            verb = f"being {entry.text}" if entry.kind == "state" else entry.verb(4)
            return _mark(condition, f"{entry.subject} {'not ' * condition.negated}{verb}")
        if draw > 0.9 and (done := self.entry(condition, "adj", "pred")) and not is_invented:
            thing = self.rng.choice(self.rng.choice(self.scene.concepts).names)
            agent = self.pick(f"| by {self.unit}")
            return _mark(condition, f"{thing} {'not ' * condition.negated}{done.text}{agent}")
        if not condition.negated:
            return _mark(condition, entry.text)
        denial = self.pick("not|" * (12 if is_invented else 2) + "no|no|no|lack of|absence of")
        article = self.pick("|the") * denial.endswith("of")
        return f"{article} {denial} {_mark(condition, _bare(entry.text))}"

    def term(self, condition: Condition) -> str:
        """A noun, or a neutral name, as the subject or object of "affects"."""
        if condition.negated or self.rng.random() < 0.4:
            return self.noun(condition)
        return _mark(condition, self.rng.choice(condition.concept.names))

    def name(self, condition: Condition) -> str:
        """As `term`, or a clause with "whether"."""
        draw = self.rng.random()
        if draw < 0.13:
            return f"whether {self.pick('|||or not')} {self.clause(condition, 'single')}"
        if draw < 0.15:
            return f"{self.pick(f'who|which ⟦{self.unit}⟧')} {self.predicate(condition, 'single')}"
        return self.term(condition)

    def object(self, condition: Condition) -> str:
        """A thing that can be had, given or banned."""
        thing = self.thing(condition)
        return (
            f"no {_mark(condition, _bare(thing))}" if condition.negated else _mark(condition, thing)
        )

    def adjective(self, condition: Condition) -> str:
        entry = self.entry(condition, "adj", "pred") or Entry("pred", self.thing(condition))
        return f"{'not ' * condition.negated}{_mark(condition, entry.text)}"

    def transitive(self, condition: Condition) -> str:
        """What is done to a unit, as in "if we ... every van"."""
        return _mark(condition, self.rng.choice(_TRANSITIVE.split()))

    def having(self, condition: Condition) -> str:
        if condition.negated and self.rng.random() < 0.7:
            return f"without {_mark(condition, self.thing(condition))}"
        return f"with {self.object(condition)}"

    def havings(self, conditions: Sequence[Condition]) -> str:
        first, *rest = conditions
        say = self.having if self.rng.random() < 0.5 else self.object
        if len(rest) == 1 and first.negated and rest[0].negated and self.rng.random() < 0.4:
            one, other = (_mark(each, self.thing(each)) for each in conditions)
            return f"with neither {one} nor {other}"
        lead = (
            self.having(first) if say == self.having or not rest else f"with {self.object(first)}"
        )
        return self.join([lead, *map(say, rest)])

    def circumstance(self, conditions: Sequence[Condition]) -> str:
        """An adverbial: "without a loan", "when the road is icy", "on wet days"."""
        draw = self.rng.random()
        if draw < 0.33:
            return self.havings(conditions)
        if draw < 0.66:
            opener = self.pick("if|if|if|if|when|when|when|given that|where|once|provided")
            return f"{opener} {self.clauses(conditions, 'single', 'and')}"
        if draw < 0.72:
            return f"{self.pick('given|given|after|in case of')} {self.say('noun', conditions)}"
        if draw < 0.78:
            return f"{self.pick('if|when')} {self.say('adjective', conditions)}"
        if draw < 0.83:
            return f"{self.pick('for|in|on')} {self.noun_phrase(conditions, False)}"
        return f"{self.pick('for|for|among|among|in|on')} {self.noun_phrase(conditions, True)}"

    def noun_phrase(self, conditions: Sequence[Condition], plural: bool) -> str:
        """The units that meet the conditions: "old vans without a spare"."""
        first, *rest = conditions
        unit = f"⟦{self.units if plural else self.unit}⟧"
        entry = self.entry(first, "adj", "who")
        if entry and not first.negated and self.rng.random() < 0.7:
            denial = "non-" if self.rng.random() < 0.12 else ""
            word = entry.who(plural) if entry.kind == "who" else entry.text
            head = _mark(first, denial + word) + ("" if entry.kind == "who" else f" {unit}")
        else:
            head = (
                self.pick("those|those|those|the ones")
                if plural and self.rng.random() < 0.25
                else unit
            )
            rest = list(conditions)
        if rest and len(rest) < len(conditions) and self.rng.random() < 0.25:
            head = f"{head} and {self.loose(rest, plural)}"
        elif len(rest) == 2 and self.rng.random() < 0.35:
            second = self.pick("|and|and|and") + " "
            second += (
                self.loose(rest[1:], plural) if second.strip() else self.modifier(rest[1:], plural)
            )
            head = f"{head} {self.modifier(rest[:1], plural)} {second}"
        elif rest:
            head = f"{head} {self.modifier(rest, plural)}"
        if not plural:
            return f"a {head}"
        return f"the {head}" if self.rng.random() < 0.1 and not head.startswith("th") else head

    def loose(self, conditions: Sequence[Condition], plural: bool) -> str:
        """What follows "and" in prose that strings conditions together without much grammar."""
        form = self.pick("plural|having|noun|adjective|group|group" if plural else "single|having")
        if form == "group" and self.rng.random() < 0.5:
            other = self.rng.choice(scenes()).units
            return f"⟦{other}⟧ {self.modifier(conditions, plural)}"
        return self.say(form, conditions)

    def modifier(self, conditions: Sequence[Condition], plural: bool) -> str:
        draw = self.rng.random()
        if draw < 0.3:
            return self.havings(conditions)
        if draw < 0.36:
            return f"{self.pick('where|in which')} {self.clauses(conditions, 'single', 'and')}"
        if draw < 0.5 and all(self.entry(each, "pred", "adj") for each in conditions):
            return self.say("adjective", conditions)
        if draw < 0.56 and all(self.entry(each, "verb") for each in conditions):
            return self.say("gerund", conditions)
        tense = self.pick(
            "plural|" * 6 + "pasts|perfects" if plural else "single|" * 6 + "past|perfect"
        )
        return f"{self.that} {self.say(tense, conditions)}"


def _mark(condition: Condition, words: str) -> str:
    return f"«{condition.key}|{words}»"


def _bare(thing: str) -> str:
    article, _, rest = thing.partition(" ")
    return rest if article in ("a", "an", "the") else thing
