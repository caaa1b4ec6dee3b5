"""The parts of sentences that name a story's units and events."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from butfor.generator.domain import Scene
from butfor.generator.story import Node
from butfor.generator.wording import english
from butfor.model.events import Event


class Phrases:
    def __init__(self, scene: Scene, nodes: Mapping[str, Node]) -> None:
        self.nodes = nodes
        self.one, self.many = scene.one, scene.many
        self.a = english.indefinite(scene.one)
        self.the = f"the {scene.one}"
        self.it = self.the if scene.people else "it"
        self.its = f"{self.the}'s" if scene.people else "its"
        self.who = "who" if scene.people else "that"

    def noun(self, name: str) -> str:
        return self.nodes[name].concept.noun

    def does(self, *events: Event, joiner: str = "and") -> str:
        return english.listing([english.conjugate(*self._verb(each)) for each in events], joiner)

    def do(self, *events: Event) -> str:
        return english.listing([english.conjugate(*self._verb(each), True) for each in events])

    def would(self, event: Event) -> str:
        return english.would(*self._verb(event))

    def everyone(self, event: Event) -> str:
        """ "every patient smokes", or "no patient smokes", as "every ... not" reads two ways."""
        if event.state is False:
            return f"no {self.one} {self.does(Event(event.variable))}"
        return f"every {self.one} {self.does(event)}"

    def group(self, events: Iterable[Event]) -> str:
        """ "patients who smoke", or with no events, "all patients"."""
        described = self.do(*events)
        return f"{self.many} {self.who} {described}" if described else f"all {self.many}"

    def _verb(self, event: Event) -> tuple[str, bool]:
        concept = self.nodes[event.variable].concept
        if isinstance(event.state, str):
            return concept.levels[event.state], event.relation == "="
        return concept.phrase, bool(event.state)
