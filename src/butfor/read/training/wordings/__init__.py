"""Groups of wordings, written by a language model. The senses of phrases are learnt from them.

A block of lines is a scene, and a line is a variable: wordings of a state, `|`, and its opposite.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from butfor.read.phrases import Phrase, to_phrase
from butfor.read.training.examples import Meaning


def worded_scenes() -> Iterator[dict[Phrase, Meaning]]:
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            yield {
                phrase: Meaning(str(variable), (not side) != denied, wording)
                for variable, line in enumerate(block.splitlines())
                for side, wordings in enumerate(line.split("|"))
                for wording in wordings.split(",")
                if wording.strip()
                for phrase, denied in [to_phrase(wording.split())]
            }
