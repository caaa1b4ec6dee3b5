"""A list of numbers and a list of as many mentions pair off in order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from butfor.read.frames import Frame, Frames, Part, led_by
from butfor.read.labels import Kind, Role
from butfor.read.passages import Passage

_JOINERS = frozenset((",", "and", "or"))
_WIDEST_GAP = 5


def paired_off(passage: Passage) -> Frames:
    """The readings of each anchor, led by those that "respectively" calls for."""
    frames = dict(passage.tagging.frames)
    if all(word.text != "respectively" for word in passage.words):
        return frames
    mentions = passage.tagging.mentions
    figures = [at for at, word in enumerate(passage.words) if word.figure]
    figures = [at for at in figures if frames[at][0].kind is Kind.EQUAL]
    states = [at for at, each in enumerate(mentions) if not each.is_topic]
    spans = [(mentions[at].start, mentions[at].end) for at in states]
    number_spans = [(at, at + 1) for at in figures]
    lists = [[states[at] for at in run] for run in _lists(passage, spans, number_spans)]
    for run in _lists(passage, number_spans, spans):
        numbers = [figures[at] for at in run]
        parts = [part for at in numbers for part in frames[at][0].parts]
        fitting = [each for each in lists if len(each) == len(numbers) and _varies(each, parts)]
        if len(fitting) == 1:
            for at, mention in zip(numbers, fitting[0], strict=True):
                frames[at] = _paired(frames[at], _part(mention, fitting[0], parts), fitting[0])
    return frames


def _lists(
    passage: Passage, spans: Sequence[tuple[int, int]], others: Sequence[tuple[int, int]]
) -> Iterator[list[int]]:
    """Runs of spans with little but a comma or an "and" between them, which ends a run."""
    run = [0]
    for at in range(1, len(spans)):
        end, start = spans[at - 1][1], spans[at][0]
        gap = {word.text for word in passage.words[end:start]}
        is_clear = not any(end <= each < start for each, _ in others) and ";" not in gap
        if not (gap & _JOINERS and start - end <= _WIDEST_GAP and is_clear):
            run = []
        run.append(at)
        if run[1:] and gap & _JOINERS - {","}:
            yield run
            run = [at]


def _varies(listed: Sequence[int], parts: Sequence[Part]) -> bool:
    """Whether the tagger uses the list, and yet does not give all of it to every number."""
    return 0 < sum(part.mention in listed for part in parts) < len(listed) ** 2


def _part(mention: int, listed: Sequence[int], parts: Sequence[Part]) -> Part:
    roles = Counter(part.role for part in parts if part.mention in listed)
    denials = [part.negated for part in parts if part.mention == mention]
    role = max((Role.TARGET, Role.GIVEN, Role.DO), key=roles.__getitem__)
    return Part(mention, role, bool(denials) and all(denials))


def _paired(readings: Sequence[Frame], part: Part, listed: Sequence[int]) -> tuple[Frame, ...]:
    best = readings[0]
    parts = {part, *(each for each in best.parts if each.mention not in listed)}
    if parts == {*best.parts}:
        return tuple(readings)
    paired = replace(best, parts=tuple(sorted(parts, key=lambda each: each.mention)))
    return led_by(readings, paired)
