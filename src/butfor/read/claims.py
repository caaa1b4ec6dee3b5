"""What each sentence says, in phrases that are not yet joined into variables."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from butfor.model.reading import Span
from butfor.model.statements import Number
from butfor.read import connectives, terms
from butfor.read.denials import with_denials
from butfor.read.frames import SENTENCE, Frame, Part
from butfor.read.labels import EFFECT_KINDS, QUESTION_KINDS, Kind, Role, Test
from butfor.read.lists import paired_off
from butfor.read.numbers import Figure, Form
from butfor.read.outcomes import with_one_outcome
from butfor.read.passages import Named, Passage
from butfor.read.phrases import Phrase, is_degree, stem, stems

PROBABILITY_KINDS = (Kind.EQUAL, Kind.AT_LEAST, Kind.AT_MOST)
_OTHER_BUSINESS = (*PROBABILITY_KINDS, Kind.CONFOUNDED, Kind.CASE)
_GLUE = frozenset("of to is was be being will all any the a an ( ) /".split())  # noqa: SIM905
_SURE = 0.2
_OFFERED_NUMBER = re.compile(r"\(?[A-Za-z][.):]\s*-?[\d.,/]+ ?%?\.?")
"""As in "(B) 20%": an answer on offer, and no fact."""
_Known = set[frozenset[str]]
"""The stems of each mention in a story."""


@dataclass(frozen=True, slots=True)
class Use:
    phrase: Phrase
    role: Role
    negated: bool
    topic: Phrase = field(default=(), compare=False)
    is_recalled: bool = field(default=False, compare=False)
    says_no: bool = field(default=False, compare=False)
    chance: float = field(default=1.0, compare=False)


@dataclass(frozen=True, slots=True)
class Claim:
    """One reading of one anchor."""

    span: Span
    kind: Kind
    test: Test = Test.VALUE
    uses: tuple[Use, ...] = ()
    number: Number | None = None
    written: str = ""
    """The number as the story has it, if it could be a probability."""
    every_cause: bool | None = None
    """The state of the conditions that it leaves out: True for "both", False for "neither"."""
    cost: float = 0.0
    doubt: float = field(default=0.0, compare=False)
    overlooked: frozenset[str] = frozenset()
    """Stems in the sentence that might have been mentions."""
    mentioned: frozenset[str] = frozenset()
    """The stems of all its mentions, with a role or without."""
    replaces: bool = False
    """Whether its number is supposed in place of one told before."""
    run: int | None = None
    """Shared by numbers in a row that add up to one."""
    joints: connectives.Joints = ()
    flaw: str = ""
    """Why its number cannot be used as this reading would use it."""

    @property
    def names_states(self) -> bool:
        """Whether its phrases stand for states ("old"), where others may be bare names ("age")."""
        naming = (*PROBABILITY_KINDS, Kind.CASE, Kind.CHOICE, Kind.PROBABILITY, Kind.TOTAL)
        return self.kind in naming or self.kind >= Kind.CAUSES_ALL

    @property
    def is_count(self) -> bool:
        """Whether its number is a bare count of cases, whose total is given apart from it."""
        return self.written.isdigit() and int(self.written) > 1

    @property
    def variable_uses(self) -> list[Use]:
        """Less the names of methods, which are no variables."""
        rival = Role.VERSUS if self.kind is Kind.BETTER else Role.LABEL
        return [use for use in self.uses if use.role not in (Role.LABEL, rival)]

    def playing(self, *roles: Role) -> list[Use]:
        return [use for use in self.uses if use.role in roles]

    def without(self, phrases: Collection[Phrase]) -> Claim:
        """An observation or a link that has lost what it needs says nothing."""
        kept = tuple(use for use in self.uses if use.phrase not in phrases)
        if len(kept) == len(self.uses):
            return self
        is_broken = self.kind in EFFECT_KINDS and {Role.CAUSE, Role.TARGET} - {u.role for u in kept}
        if is_broken or (self.kind is Kind.CASE and not kept):
            return replace(self, kind=Kind.PLAIN, uses=())
        return replace(self, uses=kept)


Choices = tuple[Claim, ...]
"""The readings of one anchor, the likeliest first."""


def find_claims(passages: Sequence[Passage]) -> list[Choices]:
    known = {stems(each.phrase) for passage in passages for each in passage.named}
    return [choices for passage in passages for choices in _claims(passage, known)]


def phrases_of(anchors: Sequence[Choices]) -> list[Phrase]:
    """Every phrase that may name a variable."""
    uses = (use for choices in anchors for claim in choices for use in claim.variable_uses)
    return list(dict.fromkeys(use.phrase for use in uses))


def covering(anchors: Sequence[Choices]) -> list[Claim]:
    """The best reading of each anchor, and any rival that is the first to use some phrase."""
    claims = [choices[0] for choices in anchors if choices[0].kind is not Kind.ASIDE]
    used = {use.phrase for claim in claims for use in claim.variable_uses}
    for claim in sorted((each for choices in anchors for each in choices), key=lambda c: c.cost):
        if fresh := {use.phrase for use in claim.variable_uses} - used:
            used |= fresh
            claims.append(claim)
    return claims


def _claims(passage: Passage, known: _Known) -> Iterator[Choices]:
    frames = with_denials(passage, with_one_outcome(passage, paired_off(passage)))
    own = passage.named[: len(passage.tagging.mentions)]
    blank = Claim(
        passage.span,
        Kind.PLAIN,
        overlooked=stems(tuple(passage.words[at].text for at in passage.tagging.overlooked)),
        mentioned=frozenset().union(*(stems(each.phrase) for each in own)),
        replaces=frames[SENTENCE][0].kind is Kind.SUPPOSE,
    )
    if _OFFERED_NUMBER.fullmatch(passage.span.text):
        yield (replace(blank, kind=Kind.THRESHOLD),)
        return
    named_kinds = terms.kinds_by_term(passage)
    for anchor, readings in frames.items():
        if readings[0].test is Test.CLOSED and readings[0].doubt < _SURE:
            # Or the search would rather overlook the sentence than meet its demands.
            readings = tuple(each for each in readings if each.test is Test.CLOSED)
        if anchor in named_kinds:
            readings = tuple(replace(frame, kind=named_kinds[anchor]) for frame in readings)
        if anchor == SENTENCE or _asserts(frames, readings[0]):
            claims = (_claim(blank, passage, anchor, frame, known) for frame in readings)
            if anchor != SENTENCE and (figure := passage.words[anchor].figure):
                claims = (_as_written(claim, figure) for claim in claims)
            cheapest = {replace(claim, cost=0): claim for claim in reversed(list(claims))}
            yield tuple(sorted(cheapest.values(), key=lambda claim: claim.cost))


def _asserts(frames: Mapping[int, Sequence[Frame]], frame: Frame) -> bool:
    """Nothing inside a belief is stated, and a link inside a question is only asked about."""
    stance = frames[SENTENCE][0].kind
    if stance is Kind.BELIEF:
        return False
    if frame.kind not in EFFECT_KINDS:
        return True
    has_cause = any(part.role is Role.CAUSE for part in frame.parts)
    # An effect with no cause is a slip of the tagger's, if the sentence says something else.
    says_more = any(each[0].kind in _OTHER_BUSINESS for each in frames.values())
    return stance not in QUESTION_KINDS and (has_cause or not says_more)


def _claim(blank: Claim, passage: Passage, anchor: int, frame: Frame, known: _Known) -> Claim:
    uses, every_cause = [], connectives.the_other_causes(passage, anchor)
    parts = _whole_parts(passage, frame, known)
    for part, named in parts:
        is_recalled = part.mention >= len(passage.tagging.mentions)
        if frame.kind in PROBABILITY_KINDS and named.phrase[0] in connectives.BOTH_OR_NEITHER:
            every_cause = connectives.BOTH_OR_NEITHER[named.phrase[0]]
        else:
            negated = (part.negated or connectives.is_plainly_absent(passage, part)) != named.denied
            details = named.topic, is_recalled, named.says_no, named.chance
            uses.append(Use(named.phrase, part.role, negated, *details))
    number, written = None, ""
    if anchor == SENTENCE:
        number = _threshold(passage)
    elif figure := passage.words[anchor].figure:
        number = figure.number
        if figure.form is not Form.PLAIN or frame.kind is not Kind.ASIDE:
            # The 30 of "between 30 and 40%" must not pass for a count.
            is_spelled = figure.inner or figure.form is Form.PLAIN
            is_spelled = is_spelled or passage.written[anchor].isdigit()
            written = f"{number.value:.15g}" if is_spelled else passage.written[anchor]
    listed = Role.CAUSE if frame.kind >= Kind.CAUSES_ALL else Role.TARGET
    causes = [part for part, _ in parts if part.role is listed]
    joints = connectives.find_joints(passage, causes)
    return replace(
        blank,
        kind=connectives.kind_of_rule(frame.kind, joints, passage, causes),
        test=frame.test,
        uses=tuple(dict.fromkeys(uses)),
        number=number,
        written=written,
        every_cause=every_cause,
        cost=frame.cost,
        doubt=frame.doubt,
        joints=joints,
    )


def _as_written(claim: Claim, figure: Figure) -> Claim:
    """The tagger may know nothing of the sign in "<1%", and nothing of a flaw."""
    if claim.kind in (Kind.ASIDE, Kind.RELATIVE):
        return claim
    if figure.limit and claim.kind in PROBABILITY_KINDS:
        claim = replace(claim, kind=Kind.AT_MOST if figure.limit == "<" else Kind.AT_LEAST)
    elif figure.limit and claim.kind is not Kind.THRESHOLD:
        return replace(claim, flaw=f"its {claim.written} is only a limit, where a value is needed")
    return replace(claim, flaw=figure.flaw)


def _whole_parts(passage: Passage, frame: Frame, known: _Known) -> list[tuple[Part, Named]]:
    """Two mentions in one role, with only "of" or "is" between them, are halves of one.

    So are two that another sentence has as one. Only conditions can stand side by side with no
    word between, as in "big old vans". A topic is already in the phrases of its states, and counts
    by itself only where it has none.
    """
    mentions, named = passage.tagging.mentions, passage.named
    has_state = {part.role for part in frame.parts if not named[part.mention].is_topic}
    heads = {each.topic for each in named if not each.is_topic}
    found: list[tuple[Part, Named]] = []
    for part in sorted(frame.parts, key=lambda part: part.mention):
        whole = named[part.mention]
        is_head = whole.phrase in heads and part.role is not Role.TARGET
        if whole.is_topic and (part.role in has_state or is_head):
            continue
        if found and (last := found[-1][0]).role is part.role and part.mention < len(mentions):
            gap = passage.words[mentions[last.mention].end : mentions[part.mention].start]
            words, before = {word.text for word in gap}, found[-1][1]
            edges = (mentions[last.mention].end - 1, mentions[part.mention].start)
            words |= {passage.words[at].text for at in edges} & {"and", "or", "is", "are"}
            is_glued = (words or part.role is not Role.GIVEN) and words <= _GLUE
            ours, theirs = stems(whole.phrase), stems(before.phrase)
            is_known = ours | theirs in known and words.isdisjoint(("and", "or", "nor", "but"))
            is_known |= words <= {"at", "in"} and _grades(whole.phrase, theirs, known)
            if is_glued or (is_known and not (whole.topic or before.topic)):
                found.pop()
                part = replace(part, negated=part.negated or last.negated)
                phrase = tuple(dict.fromkeys(before.phrase + whole.phrase))
                subject = before.phrase if words & {"is", "being", "be"} else before.topic
                whole = Named(phrase, before.denied or whole.denied, False, subject, whole.says_no)
        found.append((part, whole))
    return found


def _grades(phrase: Phrase, name: frozenset[str], known: _Known) -> bool:
    """In "wind at moderate levels", where the story has "moderate wind" too."""
    return is_degree(phrase[0]) and name | {stem(phrase[0])} in known


def _threshold(passage: Passage) -> Number | None:
    for at, frames in passage.tagging.frames.items():
        if frames[0].kind is Kind.THRESHOLD and (figure := passage.words[at].figure):
            return figure.number
    return None
