"""Lays a whole story out, in one voice and one order."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

from butfor.generator.chance import stream
from butfor.generator.question import Question
from butfor.generator.story import Level, Node, Row, Rule, Story, Table
from butfor.generator.wording import english, facts, questions
from butfor.generator.wording.phrases import Phrases


@dataclass(frozen=True)
class Voice:
    opening: str
    rows: tuple[str, ...]
    separator: str = " "


_VOICES = (
    Voice("A study of {many} {place} has established the following.", facts.SHARES[:2]),
    Voice(
        "We have kept track of {many} {place} for years, and here is what we know.", facts.SHARES
    ),
    Voice("Here is a puzzle about {many} {place}.", facts.CHANCES),
    Voice("You are advising on {many} {place}, and can rely on these findings.", facts.CHANCES),
    Voice("Notes on {many} {place}:", facts.SHARES[:2] + facts.CHANCES, "\n- "),
)
_ORDERS = ("causal", "by variable", "links first", "scattered")


class Teller:
    """Tells the stories of one family. What noise has not touched keeps its words and place."""

    def __init__(self, rng: Random, clean: Story, form: str) -> None:
        self.key = rng.getrandbits(64)
        self.voice, self.order = rng.choice(_VOICES), rng.choice(_ORDERS)
        self.words = Phrases(clean.scene, clean.nodes)
        self.opening = self.voice.opening.format(many=clean.scene.many, place=clean.scene.place)
        self.instruction = questions.instruction(form)
        self._clean = clean
        self._ranks = {name: rank / len(clean.nodes) for rank, name in enumerate(clean.nodes)}
        self._told: dict[Node, list[tuple[float, str]]] = {}
        self._rows: dict[tuple[Node, Row], str] = {}
        self._asked: dict[Question, str] = {}

    def tell(self, story: Story) -> str:
        placed = [each for node in story.nodes.values() for each in self._sentences(node)]
        for cause in story.hidden:
            rng = stream(self.key, cause.noun)
            placed.append(
                (rng.random(), english.sentence(facts.hidden_cause(rng, self.words, cause)))
            )
        placed += [(aside.place, aside.sentence) for aside in story.asides]
        placed.sort(key=lambda each: each[0])
        body = self.voice.separator.join([self.opening, *(words for _, words in placed)])
        if not (asked := self._asked.get(story.question)):
            asked = questions.ask(stream(self.key), self.words, story.question)
            self._asked[story.question] = asked
        return f"{body}\n\n{questions.premise(self.words, story)}{asked}\n\n{self.instruction}"

    def overruled(self, story: Story) -> str | None:
        """The sentence whose figure the question tells the reader to replace."""
        if not (story.premise and story.premise.supposed):
            return None
        self._sentences(node := story.nodes[story.premise.variable])
        return english.sentence(self._rows[node, story.premise.row])

    def _sentences(self, node: Node) -> list[tuple[float, str]]:
        """Each with its place in the story, from 0 to 1."""
        if node in self._told:
            return self._told[node]
        rng, words = stream(self.key, node.name), self.words
        home = rng.random() if self.order == "by variable" else self._ranks[node.name]
        first, rest = (
            (home / 3, (1 + 2 * home) / 3) if self.order == "links first" else (home, home)
        )
        style, link_place = facts.RowStyle(rng, self.voice.rows), rng.random()
        told: list[str | None]
        match node.mechanism:
            case Table(given, rows):
                # A hidden row keeps its turn, so that the others keep their places.
                whole = self._clean.nodes[node.name].mechanism
                turns = whole.rows if isinstance(whole, Table) else rows
                self._rows |= {(node, r): style.row(words, node, given, r, rows[r]) for r in rows}
                told = [self._rows.get((node, row)) for row in turns]
            case Rule():
                told = [*facts.rule(rng, words, node, node.mechanism)]
            case Level():
                told = [*facts.level(words, node, node.mechanism)]
        scattered = self.order == "scattered"
        placed = [(rng.random() if scattered else rest, each) for each in told]
        placed[:0] = [(link_place if scattered else first, s) for s in facts.link(rng, words, node)]
        self._told[node] = [(place, english.sentence(each)) for place, each in placed if each]
        return self._told[node]
