"""Turn the templates into labelled sentences. `templates/README.md` describes their format."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random

from butfor.read.labels import Kind, Role, Test
from butfor.read.phrases import FUNCTION_WORDS
from butfor.read.training.examples import SENTENCE_KEY, Draft, Example, Frame, label
from butfor.read.training.forms import Condition, Phraser
from butfor.read.training.lexicon import (
    Concept,
    Scene,
    asides,
    invented_scene,
    scenes,
    stretched_scene,
)
from butfor.read.training.written import written_stories

_WRITTEN_SHARE = 0.4
_FOLDER = Path(__file__).parent / "templates"
_SLOT = re.compile(r"\{(~?[A-Za-z]\d?)\.([a-z_]+)(?:/(or))?\}")
_NUMBER_SLOT = re.compile(r"\{(#\d)\.([a-z]+)\}")
_NEVER_NEGATED = "abcdefpqrABCPQ"
_GROUP_SIZES = {
    **dict.fromkeys("GH", (1,) * 10 + (2,) * 7 + (3,)),
    **dict.fromkeys("AB", (1,) * 7 + (2,) * 5 + (3,)),
    **dict.fromkeys("CPQX", (2, 2, 2, 2, 3)),
    **dict.fromkeys("YZ", (1,) * 6 + (2, 2, 3)),
    **dict.fromkeys("LM", (1, 2, 3, 4, 5, 6)),
}
_NUMBERS = {
    "share": ("30%",) * 12 + ("3 in 10", "half", "a third", "a quarter", "0.3"),
    "chance": ("30%",) * 6 + ("0.3",) * 4 + ("a half", "zero"),
    "percent": ("30%",),
    "decimal": ("0.3", "0.3", "-0.3"),
    "count": ("40",),
    "always": ("always", "never"),
    "all": ("all", "no", "none of the", "all of the"),
}


@dataclass(frozen=True)
class Section:
    family: str
    weight: float
    frames: tuple[str, ...]
    templates: list[str]


class Grammar:
    def __init__(self, seed: int, vocabulary: Sequence[str]) -> None:
        self.rng = Random(seed)
        self.vocabulary = vocabulary
        self.macros: dict[str, str] = {}
        self.sections: list[Section] = []
        self._drafted = 0
        for path in sorted(_FOLDER.glob("*.txt")):
            self._load(path.read_text("utf-8"))

    def _load(self, text: str) -> None:
        for line in text.replace("\n    ", " ").splitlines():
            if definition := re.fullmatch(r"<(\w+)> = (.*)", line):
                self.macros[definition[1]] = f"({definition[2]})"
            elif heading := re.fullmatch(r"@(\w+) ([\d.]+) ?(.*)", line):
                frames = tuple(filter(None, map(str.strip, heading[3].split(";"))))
                self.sections.append(Section(heading[1], float(heading[2]), frames, []))
            elif line.strip() and not line.startswith("# "):
                self.sections[-1].templates.append(line.strip())

    def examples(self) -> Iterator[Example]:
        while True:
            draft = self._written() if self.rng.random() < _WRITTEN_SHARE else self.sentence()
            before, boundary, after = draft.marked.partition("¶")
            if boundary and self.rng.random() < 0.45:
                yield label(_without_context(after, draft.frames))
            else:
                yield label(replace(draft, marked=f"{before} {after}"))

    def _written(self) -> Draft:
        """A freely written sentence. Often its words are swapped, so that its form is learnt."""
        rng = self.rng
        draft = rng.choice(rng.choice(written_stories())).draft
        scene, swapping = rng.choice(scenes()), rng.choice((0, 0.3, 0.7))

        def unit(match: re.Match[str]) -> str:
            fresh = scene.units if match[1].endswith("s") else scene.unit
            return f"‹{fresh}›" if rng.random() < swapping else match[0]

        def word(match: re.Match[str]) -> str:
            if match[0] in FUNCTION_WORDS or rng.random() >= swapping:
                return match[0]
            return rng.choice(_words_by_ending().get(_ending(match[0]), [match[0]]))

        marked = re.sub(r"‹([^›]*)›", unit, draft.marked)
        marked = re.sub(
            r"(«m\d+\|)([^»]*)", lambda m: m[1] + re.sub(r"[A-Za-z']{4,}", word, m[2]), marked
        )
        return replace(draft, marked=marked)

    def sentence(self) -> Draft:
        rng = self.rng
        if rng.random() < 0.03:
            return Draft(rng.choice(asides()), [])
        section = self._section(self.sections)
        invented = 0.7 if section.family in ("chain", "formal") else 0.15
        scene = rng.choice(scenes())
        if rng.random() < invented:
            scene = invented_scene(rng, self.vocabulary)
        elif rng.random() < 0.3:
            scene = stretched_scene(rng, scene)
        phraser = Phraser(rng, scene)
        drafts = [self.fill(section, phraser)]
        if section.family == "chain":
            count, families = rng.choice((0, 0, 0, 1, 1, 2, 3, 4, 5, 7)), ("chain",)
        else:
            joins = section.family in ("fact", "link") and rng.random() < 0.25
            count, families = joins, (section.family,) * 3 + ("fact", "link")
        for _ in range(count):
            family = rng.choice(families)
            sections = [each for each in self.sections if each.family == family]
            drafts.append(self.fill(self._section(sections), phraser))
        marked = drafts[0].marked
        for index, draft in enumerate(drafts[1:], 2):
            last = index == len(drafts)
            joint = "<chain_joint>" if section.family == "chain" else "<joint>"
            marked += f" {self.expand(joint) if last else ','} {draft.marked}"
        wrapper = self.expand(f"<{section.family}_wrapper>")
        frames = [frame for draft in drafts for frame in draft.frames]
        return Draft(self._units(wrapper, phraser).replace("...", marked), frames)

    def _section(self, sections: Sequence[Section]) -> Section:
        return self.rng.choices(sections, [section.weight for section in sections])[0]

    def expand(self, template: str) -> str:
        """Resolve <macros>, (choices|between|words) and [optional words]."""
        while True:
            before = template
            template = re.sub(r"\[([^][()]*)\]", r"(|\1)", template)
            template = re.sub(r"\(([^][()]*)\)", self._choose, template)
            if template == before:
                template = re.sub(r"<(\w+)>", lambda match: self.macros[match[1]], template)
                if template == before:
                    return template

    def _choose(self, match: re.Match[str]) -> str:
        return self.rng.choice(match[1].split("|"))

    def _units(self, text: str, phraser: Phraser) -> str:
        return (
            text.replace("{unit}", f"‹{phraser.unit}›")
            .replace("{units}", f"‹{phraser.units}›")
            .replace("{others}", f"‹{self.rng.choice(scenes()).units}›")
            .replace("{who}", phraser.that)
            .replace("{it}", phraser.pick("she|he|they") if phraser.scene.is_people else "it")
        )

    def fill(self, section: Section, phraser: Phraser, template: str | None = None) -> Draft:
        self._drafted += 1
        cast = _Cast(self.rng, phraser.scene, f"@{self._drafted}")
        text = self._units(self.expand(template or self.rng.choice(section.templates)), phraser)
        text = re.sub(r"«(~?[a-z]\d?):", lambda m: f"«{cast.written(m[1])}|", text)
        text = _SLOT.sub(lambda m: phraser.say(f"{m[2]}|{m[3] or ''}", cast.slot(m[1])), text)
        text = _NUMBER_SLOT.sub(
            lambda m: f"«{m[1]}{cast.suffix}|{self.rng.choice(_NUMBERS[m[2]])}»", text
        )
        return Draft(text, [frame for spec in section.frames for frame in cast.frames(spec)])


def _ending(word: str) -> str:
    """A rough sign of a word's part of speech."""
    found = re.search(r"(?:ing|ed|ly|ness|ion|ment|al|ive|ous|ful|ic|(?<!s)s|y)$", word)
    return found[0] if found else ""


@cache
def _words_by_ending() -> dict[str, list[str]]:
    written = (text for story in written_stories() for each in story for _, text in each.mentions)
    words = {word for text in written for word in re.findall(r"[a-z]{4,}", text.lower())}
    by_ending = defaultdict(list)
    for word in sorted(words - FUNCTION_WORDS):
        by_ending[_ending(word)].append(word)
    return by_ending


def _without_context(marked: str, frames: list[Frame]) -> Draft:
    """A sentence that leans on the one before, alone: its numbers say that they need it."""
    numbers = [frame.anchor for frame in frames if frame.anchor.startswith("#")]
    return Draft(marked, [Frame(anchor, Kind.ELLIPTIC) for anchor in numbers])


class _Cast:
    """The conditions that play the letters of one template."""

    def __init__(self, rng: Random, scene: Scene, suffix: str) -> None:
        self.rng = rng
        self.scene = scene
        self.suffix = suffix
        self.unused: list[Concept] = []
        self.letters: dict[str, list[Condition]] = {}
        self.slots: dict[str, list[Condition]] = {}

    def _fresh(self, letter: str) -> Condition:
        self.unused = self.unused or self.rng.sample(self.scene.concepts, len(self.scene.concepts))
        concept = self.unused.pop()
        entries = concept.off if concept.off and self.rng.random() < 0.3 else concept.on
        rate = 0 if letter in _NEVER_NEGATED else 0.25 if letter in "yYX" else 0.42
        return Condition("", concept, entries, self.rng.random() < rate)

    def slot(self, name: str) -> list[Condition]:
        letter = name.strip("~0123456789")
        if letter not in self.letters:
            size = self.rng.choice(_GROUP_SIZES.get(letter, (1,)))
            self.letters[letter] = [self._fresh(letter) for _ in range(size)]
        if name not in self.slots:
            self.slots[name] = [
                replace(
                    self._opposite(each) if "~" in name else each, key=f"{name}{at}{self.suffix}"
                )
                for at, each in enumerate(self.letters[letter])
            ]
        return self.slots[name]

    def written(self, name: str) -> str:
        """The key of a mention that the template spells out itself. A `~` marks it as denied."""
        key = f"{name}{self.suffix}"
        self.slots[name] = [Condition(key, self.scene.concepts[0], (), "~" in name)]
        return key

    def _opposite(self, condition: Condition) -> Condition:
        concept = condition.concept
        if concept.off and not condition.negated and self.rng.random() < 0.5:
            other = concept.off if condition.entries is concept.on else concept.on
            return replace(condition, entries=other)
        return replace(condition, negated=not condition.negated)

    def _mentions(self, name: str) -> Iterator[tuple[str, bool]]:
        """A slot that the sentence lacks, as with "otherwise", is its opposite's mention, denied."""
        opposite = name[1:] if name.startswith("~") else f"~{name}"
        if name in self.slots:
            yield from ((each.key, each.negated) for each in self.slots[name])
        elif opposite in self.slots:
            yield from ((each.key, not each.negated) for each in self.slots[opposite])

    def frames(self, spec: str) -> Iterator[Frame]:
        anchor, kind, *parts = spec.split()
        frame = Frame(anchor, Kind[kind.upper()])
        for part in parts:
            role, _, names = part.partition("=")
            if not names:
                frame.test = Test[role.upper()]
            for name in filter(None, names.split(",")):
                for key, negated in self._mentions(name):
                    frame.roles.setdefault(key, (Role[role.upper()], negated))
        if anchor == SENTENCE_KEY:
            yield frame
        elif anchor.startswith("#"):
            yield replace(frame, anchor=anchor + self.suffix)
        else:
            for key, negated in self._mentions(anchor):
                yield replace(frame, anchor=key, roles=frame.roles | {key: (Role.TARGET, negated)})
