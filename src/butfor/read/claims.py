"""What each sentence says, in phrases that are not yet joined into variables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from butfor.model.reading import Span
from butfor.model.statements import Number
from butfor.read.hints import Usage
from butfor.read.labels import EFFECT_KINDS, QUESTION_KINDS, Kind, Role, Test
from butfor.read.numbers import Form, counted
from butfor.read.phrases import Phrase, leaning, stem, stems, to_phrase
from butfor.read.sentences import Word, split_words
from butfor.read.tagger import SENTENCE, Frame, Mention, Part, Tagging, tag

PROBABILITY_KINDS = (Kind.EQUAL, Kind.AT_LEAST, Kind.AT_MOST)
_OTHER_BUSINESS = (*PROBABILITY_KINDS, Kind.CONFOUNDED, Kind.CASE)
_STAND_INS = ("both", "neither")
_GLUE = frozenset(("of", "to", "is", "was", "all", "any", "the", "a", "an"))
_RULE_FAMILIES = ((Kind.CAUSES_ALL, Kind.CAUSES_ANY), (Kind.RULE_ALL, Kind.RULE_ANY))


@dataclass(frozen=True, slots=True)
class Use:
    phrase: Phrase
    role: Role
    negated: bool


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
    """True for "with both" and False for "with neither"."""
    cost: float = 0.0
    overlooked: frozenset[str] = frozenset()
    """Stems in the sentence that might have been mentions."""
    mentioned: frozenset[str] = frozenset()
    """The stems of all its mentions, with a role or without."""

    @property
    def names_states(self) -> bool:
        """Whether its phrases stand for states ("old"), where others may be bare names ("age")."""
        return self.kind in (*PROBABILITY_KINDS, Kind.CASE) or self.kind >= Kind.CAUSES_ALL

    @property
    def variable_uses(self) -> list[Use]:
        """Less the names of methods, which are no variables."""
        rival = Role.VERSUS if self.kind is Kind.BETTER else Role.LABEL
        return [use for use in self.uses if use.role not in (Role.LABEL, rival)]

    def playing(self, *roles: Role) -> list[Use]:
        return [use for use in self.uses if use.role in roles]


Choices = tuple[Claim, ...]
"""The readings of one anchor, the likeliest first."""


@dataclass(frozen=True)
class _Passage:
    """A sentence, after the one before if it cannot be read alone. Its own words start at `own`."""

    span: Span
    words: list[Word]
    written: list[str]
    tagging: Tagging
    own: int = 0

    def phrase(self, mention: Mention) -> tuple[Phrase, bool]:
        return to_phrase(self.written[mention.start : mention.end])


def find_claims(sentences: Sequence[Span]) -> list[Choices]:
    passages = list(_passages(sentences))
    phrases = {passage.phrase(each)[0] for passage in passages for each in passage.tagging.mentions}
    named = list(map(stems, phrases))
    return [choices for passage in passages for choices in _claims(passage, named)]


def _passages(sentences: Sequence[Span]) -> Iterator[_Passage]:
    before: _Passage | None = None
    split = [split_words(span.text) for span in sentences]
    usage = Usage(split)
    for span, words in zip(sentences, split, strict=True):
        written = [span.text[word.start : word.end] for word in words]
        alone = _Passage(span, words, written, tag(words, usage.hints(words)))
        leans = any(frames[0].kind is Kind.ELLIPTIC for frames in alone.tagging.frames.values())
        if leans and before:
            joined = before.words + words
            yield _Passage(span, joined, before.written + written, tag(joined), len(before.words))
        else:
            yield alone
        before = alone


def _claims(passage: _Passage, named: Sequence[frozenset[str]]) -> Iterator[Choices]:
    frames = passage.tagging.frames
    phrases = [_with_unit(passage, mention, named) for mention in passage.tagging.mentions]
    for anchor, readings in frames.items():
        if anchor == SENTENCE and passage.own:
            yield (Claim(passage.span, Kind.PLAIN),)
        elif anchor == SENTENCE or (anchor >= passage.own and _asserts(frames, readings[0])):
            claims = (_claim(passage, anchor, frame, phrases) for frame in readings)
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


def _with_unit(
    passage: _Passage, mention: Mention, named: Sequence[frozenset[str]]
) -> tuple[Phrase, bool]:
    """The unit is part of the phrase if the story treats it as a variable: "pollen is high"."""
    phrase, denied = passage.phrase(mention)
    if mention.unit is None:
        return phrase, denied
    unit = passage.words[mention.unit].text
    is_degree = len(phrase) == 1 and leaning(phrase[0]) != 0
    wanted = {stem(unit)}
    if wanted in named or (is_degree and wanted | {stem(phrase[0])} in named):
        return (unit, *phrase), denied
    return phrase, denied


def _claim(
    passage: _Passage, anchor: int, frame: Frame, phrases: Sequence[tuple[Phrase, bool]]
) -> Claim:
    uses, every_cause = [], None
    for part, phrase, denied in _whole_parts(passage, frame, phrases):
        if part.role is Role.GIVEN and phrase[0] in _STAND_INS:
            every_cause = phrase[0] == "both"
        else:
            uses.append(Use(phrase, part.role, part.negated != denied))
    number, written = None, ""
    if anchor == SENTENCE:
        number = _number_of_kind(passage, Kind.THRESHOLD, anchor)
    elif figure := passage.words[anchor].figure:
        number = figure.number
        if figure.form is not Form.PLAIN or frame.kind is not Kind.ASIDE:
            written = passage.written[anchor] if not figure.inner else f"{figure.number.value:.0%}"
        if frame.kind in PROBABILITY_KINDS and re.fullmatch(r"[\d,]+", written):
            total = _number_of_kind(passage, Kind.TOTAL, anchor)
            if total and 0 < total.value >= number.value and total.value.is_integer():
                number = counted(int(number.value), int(total.value))
    overlooked = stems(tuple(passage.words[at].text for at in passage.tagging.overlooked))
    return Claim(
        passage.span,
        _by_conjunction(passage, frame),
        frame.test,
        tuple(dict.fromkeys(uses)),
        number,
        written,
        every_cause,
        frame.cost,
        overlooked,
        frozenset().union(*(stems(phrase) for phrase, _ in phrases)),
    )


def _whole_parts(
    passage: _Passage, frame: Frame, phrases: Sequence[tuple[Phrase, bool]]
) -> list[tuple[Part, Phrase, bool]]:
    """Two mentions in one role, with only "of" or "is" between them, are halves of one.

    Only conditions can stand side by side with no word between, as in "big old vans".
    """
    mentions = passage.tagging.mentions
    found: list[tuple[Part, Phrase, bool]] = []
    for part in sorted(frame.parts, key=lambda part: part.mention):
        phrase, denied = phrases[part.mention]
        if found and (last := found[-1][0]).role is part.role:
            gap = passage.words[mentions[last.mention].end : mentions[part.mention].start]
            if (gap or part.role is not Role.GIVEN) and all(word.text in _GLUE for word in gap):
                _, before, was_denied = found.pop()
                part = replace(part, negated=part.negated or last.negated)
                phrase, denied = before + phrase, denied != was_denied
        found.append((part, phrase, denied))
    return found


def _by_conjunction(passage: _Passage, frame: Frame) -> Kind:
    """Whether a rule needs all of its causes or any one is said by the words between them."""
    family = next((kinds for kinds in _RULE_FAMILIES if frame.kind in kinds), None)
    causes = [passage.tagging.mentions[p.mention] for p in frame.parts if p.role is Role.CAUSE]
    if family is None or not causes:
        return frame.kind
    causes.sort(key=lambda mention: mention.start)
    between = {
        word.text
        for one, other in pairwise(causes)
        for word in passage.words[one.end : other.start]
    }
    if "or" in between and not between.isdisjoint(("and", "but")):
        return Kind.RULE_MIXED
    if between.isdisjoint(("and", "but", "or")):
        return frame.kind if between else family[0]
    return family["or" in between]


def _number_of_kind(passage: _Passage, kind: Kind, near: int) -> Number | None:
    found = [at for at, frames in passage.tagging.frames.items() if frames[0].kind is kind]
    figure = passage.words[min(found, key=lambda at: abs(at - near))].figure if found else None
    return figure.number if figure else None
