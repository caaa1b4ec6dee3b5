"""In "a damp pot always cracks", the number parts its condition from its outcome."""

from __future__ import annotations

from dataclasses import replace

from butfor.read.frames import SENTENCE, Frame, Frames, led_by
from butfor.read.labels import Kind, Role
from butfor.read.passages import Passage

_JOINERS = frozenset((",", ";", ":", "(", "and", "or", "but", "with", "of", "is", "are"))


def with_one_outcome(passage: Passage, frames: Frames) -> Frames:
    return {
        anchor: led_by(readings, parted)
        if anchor != SENTENCE and (parted := _parted(passage, anchor, readings[0]))
        else readings
        for anchor, readings in frames.items()
    }


def _parted(passage: Passage, anchor: int, frame: Frame) -> Frame | None:
    mentions = passage.tagging.mentions
    targets = [part for part in frame.parts if part.role is Role.TARGET]
    own = [mentions[part.mention] for part in targets if part.mention < len(mentions)]
    if frame.kind is not Kind.EQUAL or not len(own) == len(targets) == 2:
        return None
    first, second = own
    between = {word.text for word in passage.words[first.end : second.start]}
    is_across = first.end <= anchor < second.start and between.isdisjoint(_JOINERS)
    if not is_across or first.is_topic or second.is_topic:
        return None
    parts = (replace(part, role=Role.GIVEN) if part is targets[0] else part for part in frame.parts)
    return replace(frame, parts=tuple(parts))
