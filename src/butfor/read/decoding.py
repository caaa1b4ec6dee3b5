"""From the tagger's scores for one anchor to its likeliest readings that are well formed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from math import log
from operator import itemgetter

import numpy as np

from butfor.read.encoder import softmax
from butfor.read.frames import Frame, Mention, Part
from butfor.read.inputs import Floats
from butfor.read.labels import EFFECT_KINDS, Kind, Role, Test

_MOST_READINGS, _BEAM, _MOST_KINDS = 10, 24, 4
_DEAREST = 6.5
_NEVER_SURE = 5.0
_ILL_FORMED = 5.0

_T, _G, _DO, _HAD, _C = Role.TARGET, Role.GIVEN, Role.DO, Role.HAD, Role.CAUSE
_VS, _VIA = Role.VERSUS, Role.THROUGH
_Shape = tuple[tuple[Role, ...], tuple[Role, ...]]
"""The roles that a kind needs, and those that it may have besides."""

_CONTRAST: _Shape = ((_T, _C), (_G, _VS))
_SHAPES: dict[Kind, _Shape] = {
    **dict.fromkeys(Kind, ((), ())),
    **dict.fromkeys(map(Kind, EFFECT_KINDS), ((_T, _C), (_VIA,))),
    **dict.fromkeys((Kind.EQUAL, Kind.AT_LEAST, Kind.AT_MOST), ((_T,), (_G, _DO))),
    **dict.fromkeys((Kind.SENSITIVITY, Kind.SPECIFICITY), ((), (_T, _G))),
    **dict.fromkeys((Kind.FALSE_POSITIVE, Kind.FALSE_NEGATIVE), ((), (_T, _G))),
    **dict.fromkeys(
        (Kind.ELLIPTIC, Kind.RELATIVE, Kind.SEVERAL, Kind.OTHER_QUESTION), ((), (*Role,))
    ),
    **dict.fromkeys(
        (Kind.PROBABILITY, Kind.HOLDS, Kind.SHIFT), ((_T,), (_G, _DO, _HAD, _VS, _VIA))
    ),
    **dict.fromkeys((Kind.ASSOCIATION, Kind.ATE, Kind.ATT, Kind.INFLUENCES), _CONTRAST),
    **dict.fromkeys((Kind.CAUSE, Kind.BUT_FOR, Kind.RESPONSIBILITY, Kind.INDEPENDENT), _CONTRAST),
    **dict.fromkeys((Kind.PN, Kind.PS, Kind.PNS), _CONTRAST),
    **dict.fromkeys((Kind.NDE, Kind.NIE, Kind.CDE), ((_T, _C), (_VS, _VIA, _DO))),
    **dict.fromkeys((Kind.UNRELATED, Kind.CONFOUNDED), ((), (_T, _G))),
    **dict.fromkeys((Kind.OPTION, Kind.BETTER), ((Role.LABEL,), (_T, _C, _VS, _VIA))),
    **dict.fromkeys((Kind.WHICH_ACTION, Kind.WHICH_REASON), ((_T,), (_G,))),
    Kind.NO_EFFECT: ((_T,), (_C, _VIA)),
    Kind.PLAIN: ((), (Role.HIDDEN,)),
    Kind.CASE: ((), (_G, _DO, _HAD, _VIA, _VS)),
    Kind.CHOICE: ((_C,), ()),
    Kind.WHICH: ((), (_G, _DO, _HAD)),
    Kind.ADJUSTS: ((_T, _C), (_VIA,)),
    Kind.TOTAL: ((), (_G,)),
}
_Option = tuple[float, tuple[Part, ...]]


@dataclass(frozen=True)
class Scores:
    kinds: Floats
    tests: Floats | None
    roles: Floats
    """For each mention, as are `denials`."""
    denials: Floats


def _costs(scores: Floats) -> list[list[float]]:
    return (-np.log(softmax(np.atleast_2d(scores)) + 1e-9)).tolist()  # type: ignore[no-any-return]


def decode(scores: Scores, allowed: range, mentions: Sequence[Mention]) -> list[Frame]:
    """Each cost is minus a log-probability. The kind and the roles must fit each other."""
    kinds = nsmallest(
        _MOST_KINDS,
        zip(_costs(scores.kinds[allowed.start : allowed.stop])[0], map(Kind, allowed), strict=True),
    )
    tests = [(0.0, Test.VALUE)]
    if scores.tests is not None:
        tests = nsmallest(2, zip(_costs(scores.tests)[0], Test, strict=True))
    roles, denials = (_costs(each) if mentions else [] for each in (scores.roles, scores.denials))
    options = [
        list(_options(*each)) for each in enumerate(zip(mentions, roles, denials, strict=True))
    ]
    frames = [
        Frame(kind, test, parts, kind_cost + test_cost + cost)
        for kind_cost, kind in kinds
        if kind_cost < kinds[0][0] + _DEAREST + _ILL_FORMED
        for cost, parts in _castings(kind, options, mentions)
        for test_cost, test in tests
    ]
    frames = nsmallest(_MOST_READINGS, frames, key=lambda frame: frame.cost)
    return [frame for frame in frames if frame.cost < frames[0].cost + _DEAREST]


def _options(at: int, scored: tuple[Mention, list[float], list[float]]) -> Iterator[_Option]:
    mention, roles, denials = scored
    # However sure the tagger is of a role, the words may be no mention at all.
    yield min(roles[Role.NONE], -log(1.000001 - mention.chance), _NEVER_SURE), ()
    for role in Role:
        for negated, cost in enumerate(denials) if role is not Role.NONE else ():
            # A topic is never denied: its states are.
            if not (negated and mention.is_topic) and roles[role] + cost < _DEAREST + 2:
                yield roles[role] + cost * (not mention.is_topic), (Part(at, role, bool(negated)),)


def _castings(
    kind: Kind, options: Sequence[Sequence[_Option]], mentions: Sequence[Mention]
) -> Iterator[_Option]:
    needed, optional = _SHAPES[kind]
    beam: list[_Option] = [(0.0, ())]
    for offered in options:
        fitting = [each for each in offered if not each[1] or each[1][0].role in needed + optional]
        longer = [(cost + more, parts + part) for cost, parts in beam for more, part in fitting]
        beam = nsmallest(_BEAM, longer, key=itemgetter(0)) if len(fitting) > 1 else longer
    for cost, parts in beam:
        played = Counter(part.role for part in parts if not mentions[part.mention].is_topic)
        faults = sum(not played[role] for role in needed) + (kind is Kind.CASE and not parts)
        yield cost + _ILL_FORMED * faults, parts


def relative(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """The best first, with the costs counted from its own, which becomes its `doubt`."""
    least = min(frame.cost for frame in frames)
    ranked = sorted(frames, key=lambda frame: frame.cost)
    return tuple(replace(frame, cost=frame.cost - least, doubt=frame.cost) for frame in ranked)
