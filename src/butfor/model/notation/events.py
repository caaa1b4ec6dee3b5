"""Parses events, settings and `P(...)`, which statements and queries share."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from butfor.model.events import NEGATED, Event, Natural, Relation, Setting, State, World
from butfor.model.notation.tokens import RELATIONS, Cursor, is_number
from butfor.model.query import Probability
from butfor.model.suggestions import quote, suggest

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def affirmative(states: tuple[str, ...]) -> str | None:
    """Of states such as `{yes, no}` or `{True, False}`, the one that a bare name stands for."""
    if len(states) != 2:
        return None
    by_truth = {_TRUTHS.get(state.lower()): state for state in states}
    return by_truth[True] if by_truth.keys() == {True, False} else None


class EventParser(Cursor):
    """Needs the variables' kinds, as `x=1` may be a state, a number or `true`.

    With `known`, other names are errors.
    """

    categories: Mapping[str, tuple[str, ...]]
    continuous: Collection[str] = ()
    known: Collection[str] | None = None

    def variable(self) -> str:
        if (self.token, self.peek()) == ("do", "("):
            raise self.error(
                "do(...) goes after the bar, as in P(y | do(not x)), or write y[not x]"
            )
        name = self.name()
        if self.known is not None and name not in self.known:
            problem = f"the model has no variable {quote(name)}{suggest(name, self.known)}"
            raise self.error(problem, self.index - 1)
        return name

    def probability(self) -> Probability:
        self.expect("P")
        self.expect("(")
        events = self.separated(self.event)
        return Probability(events, *self.conditions())

    def conditions(self) -> tuple[tuple[Event, ...], tuple[Setting, ...]]:
        """What is seen and what is done, from the bar to the closing bracket."""
        given: list[Event] = []
        do: list[Setting] = []
        more = self.accept("|")
        while more:
            if self.token == "do" and self.peek() == "(":
                self.advance()
                self.advance()
                do += self.separated(self.setting)
                self.expect(")")
            else:
                given.append(self.event())
            more = self.accept(",")
        if self.token in ("and", "or"):
            raise self.error(
                "events are joined by commas; for `or`, define a variable, as in `either = a or b`"
            )
        self.expect(")")
        return tuple(given), tuple(do)

    def event(self) -> Event:
        negated = self.accept("not")
        if negated and self.accept("("):
            event = self._event(negated)
            self.expect(")")
            return event
        return self._event(negated)

    def setting(self) -> Setting:
        start = self.index
        event = self.event()
        if event.world:
            raise self.error("only a plain value can be set here, without [...]", start)
        return self._as_setting(event, start)

    def world(self) -> World:
        if not self.accept("["):
            return ()
        self.descend()
        world = self.separated(self._held)
        self.expect("]")
        self.ascend()
        return world

    def value_of(self, name: str) -> State | float:
        """What follows `name=`."""
        if name in self.categories:
            state, states = self.state(), self.categories[name]
            if state not in states:
                problem = f"{name} has no state {quote(state)}{suggest(state, states)}"
                raise self.error(problem, self.index - 1)
            return state
        if name in self.continuous:
            return self.number()
        if self.token.lower() in _TRUTHS:
            return _TRUTHS[self.advance().lower()]
        # Neither fits a binary variable. The model's own checks say so, with the remedy.
        return self.number() if self.token == "-" or is_number(self.token) else self.state()

    def _event(self, negated: bool) -> Event:
        name = self.variable()
        world = self.world()
        relation: Relation = "="
        state: State | float = True
        if self.token in RELATIONS:
            relation = RELATIONS[self.advance()]
            state = self.value_of(name)
        elif name in self.categories:
            state = affirmative(self.categories[name]) or True
        if negated:
            relation = NEGATED[relation]
        if isinstance(state, bool) and relation == "!=":
            state, relation = not state, "="
        return Event(name, state, relation, world)

    def _held(self) -> Setting | Natural:
        if self.peek() == "[":
            name = self.variable()
            if self.peek() != "]":
                return Natural(name, self.world())
            self.advance()
            self.advance()
            return Natural(name, ())
        return self.setting()

    def _as_setting(self, event: Event, start: int) -> Setting:
        name = event.variable
        if event.relation == "=":
            return Setting(name, event.state)
        states = self.categories.get(name, ())
        if event.relation == "!=" and len(states) == 2:
            return Setting(name, states[states[0] == event.state])
        raise self.error(f"{name} must be set to one value here, as in {name}=...", start)
