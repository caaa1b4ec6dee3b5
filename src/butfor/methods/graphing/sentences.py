"""Finds links in plain sentences about variables whose names are known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product

from butfor.llm.messages import Unusable
from butfor.methods._shapes import identifier
from butfor.methods.graphing.sketch import Link

_VERB = re.compile(
    r"(?P<backward>\b(?:(?:caused|affected|influenced|determined|driven)(?: \w+ly)? by"
    r"|depends?(?: \w+ly)? on|results? from)\b|<-|←)"
    r"|\b(?:causes?|affects?|influences?|determines?|drives?|leads? to|effect on)\b|->|→"
)
_DENIAL = re.compile(r"\b(?:not|no|nothing|neither|nor|never|none|indirectly)\b|n['\u2019]t\b")
_ASIDE = re.compile(r"\([^()]*\)|, (?:which is|an?) [^,.]*,")
_CLAUSE_END = re.compile(
    r"[.;:\n]|\b(?:but|while|whereas|because|since|rather than)\b|, so\b"
    r"|(?:,|\band) (?=(?:not|nothing|neither|nor)\b)"
)
_HELD = "\0"
"""Stands for a name, whose own words might pass for a verb or a denial."""


def links_in(reply: str, names: Sequence[str]) -> list[Link]:
    spellings = (name.replace("_", "[ _-]") for name in sorted(names, key=len, reverse=True))
    naming = re.compile(rf"\b(?:{'|'.join(spellings)})\b")
    links: list[Link] = []
    denied = False
    for clause in _CLAUSE_END.split(_ASIDE.sub(_unless_linking, reply.casefold())):
        named = [identifier(name) for name in naming.findall(clause)]
        frame = naming.sub(_HELD, clause.replace(_HELD, ""))
        if _DENIAL.search(frame):
            denied |= bool(_VERB.search(frame))
        else:
            links += _links_of_clause(frame, named)
    if not links and not denied:
        raise Unusable('it has no sentence such as "one_name causes another_name"')
    return [(cause, effect) for cause, effect in dict.fromkeys(links) if cause != effect]


def _unless_linking(aside: re.Match[str]) -> str:
    is_remark = aside[0].startswith("(") or not _VERB.search(aside[0])
    return " " if is_remark else aside[0]


def _links_of_clause(frame: str, named: Sequence[str]) -> list[Link]:
    verbs = list(_VERB.finditer(frame))
    cuts = [0, *(frame.count(_HELD, 0, verb.start()) for verb in verbs), len(named)]
    links: list[Link] = []
    subjects = named[: cuts[1]]
    for place, verb in enumerate(verbs, 1):
        objects = following = named[cuts[place] : cuts[place + 1]]
        if place < len(verbs):
            between = frame[verb.end() : verbs[place].start()]
            if re.search(rf"\band {_HELD}[^{_HELD}]*$", between) and objects[1:]:
                objects, following = objects[:-1], objects[-1:]  # a causes b, and c causes d
            elif re.search(rf"\band\b[^{_HELD}]*$", between):
                following = subjects  # a causes b and is caused by c
        links += product(objects, subjects) if verb["backward"] else product(subjects, objects)
        subjects = following
    return links
