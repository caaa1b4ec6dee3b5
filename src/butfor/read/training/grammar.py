"""Turn the templates into labelled sentences. `templates/README.md` describes their format."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from butfor.read.training.cast import Cast
from butfor.read.training.examples import Draft, split_draft
from butfor.read.training.forms import Phraser
from butfor.read.training.invented import invented_scene, stretched_scene
from butfor.read.training.lexicon import Scene, asides, scenes

_FOLDER = Path(__file__).parent / "templates"
_SLOT = re.compile(r"\{(~?[A-Za-z]\d?)\.([a-z_]+)(?:/(or))?\}")
_NUMBER_SLOT = re.compile(r"\{(#\d)\.([a-z]+)\}")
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

    def passage(self) -> list[Draft]:
        """A few sentences about one scene, which need not agree with each other."""
        rng = self.rng
        scene = rng.choice(scenes())
        scene = stretched_scene(rng, scene) if rng.random() < 0.3 else scene
        invented = invented_scene(rng, self.vocabulary)
        drafts = (self.sentence(scene, invented) for _ in range(rng.randint(2, 5)))
        return [part for draft in drafts for part in split_draft(draft)]

    def sentence(self, scene: Scene, invented: Scene) -> Draft:
        rng = self.rng
        if rng.random() < 0.02:
            return Draft(rng.choice(asides()), [])
        section = self._section(self.sections)
        if rng.random() < (0.7 if section.family in ("chain", "formal") else 0.15):
            scene = invented
        phraser = Phraser(rng, scene)
        drafts = [self.fill(section, phraser)]
        families: tuple[str, ...]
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
            text.replace("{unit}", f"⟦{phraser.unit}⟧")
            .replace("{units}", f"⟦{phraser.units}⟧")
            .replace("{others}", f"⟦{self.rng.choice(scenes()).units}⟧")
            .replace("{who}", phraser.that)
            .replace("{it}", phraser.pick("she|he|they") if phraser.scene.is_people else "it")
        )

    def fill(self, section: Section, phraser: Phraser, template: str | None = None) -> Draft:
        self._drafted += 1
        cast = Cast(self.rng, phraser.scene, f"@{self._drafted}")
        text = self._units(self.expand(template or self.rng.choice(section.templates)), phraser)
        text = re.sub(r"«(~?[a-z]\d?):", lambda m: f"«{cast.written(m[1])}|", text)
        text = _SLOT.sub(lambda m: phraser.say(f"{m[2]}|{m[3] or ''}", cast.slot(m[1])), text)
        text = _NUMBER_SLOT.sub(
            lambda m: f"«{m[1]}{cast.suffix}|{self.rng.choice(_NUMBERS[m[2]])}»", text
        )
        return Draft(text, [frame for spec in section.frames for frame in cast.frames(spec)])
