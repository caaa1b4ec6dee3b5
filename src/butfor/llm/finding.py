"""Finds the last answer that a reply states.

An announced answer ("Answer: ...", a box) is preferred to one that is only implied, unless the
reply goes on to correct it. A reply that commits to nothing gives `None`, never a guess.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from butfor.llm.changes import asks_for_a_fall
from butfor.llm.choices import Choices
from butfor.llm.numerals import find_amounts, plain, spelled_number
from butfor.llm.reasoning import part_reasoning
from butfor.llm.refusals import is_refusal
from butfor.llm.stated import UNDETERMINED, Form, Kind, StatedAnswer, letter
from butfor.llm.verdicts import (
    DOUBTED,
    YES_OR_NO,
    bare_verdict,
    find_non_answer,
    find_verdicts,
    is_firm,
    phrases,
)

_MOST_CHARACTERS = 20_000
"""Of a longer reply, only the end is read."""
_LONGEST_STATEMENT = 600
_LONGEST_SENTENCE = 2000
_MOST_ANNOUNCEMENTS = 30


_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_BETWEEN_BOXES = re.compile(r"\}((?: ?,| ?-| ?,? and| to) ?)\\boxed\{")
_BOXED = " \x02"
"""Stands before what was in a box."""
_EMPHASIS = re.compile(r"\*\*+|\b_+|_+\b|(?<![\w)] )(?<![\w)])\*(?=\w)|(?<=[\w.%])\*(?![ ]?[\d(.])")
_ANNOUNCEMENT = phrases(
    r"\x02|<(?:final_)?answer>|^####(?= ?-?\d[\d.,]*$)"
    r"|(?:\b|_)(?:answers?|verdict|(?:correct|right|best|final|my) (?:option|choice)s?)"
    r"(?: \([^()\n]{0,40}\)| to [^.:\n]{1,120}?| here| therefore| then)?"
    r"(?:[\"']? ?(?::|=|->|→|—| - )|,? (?:is|are|(?:would|should|must|will) be|remains)\b:?)"
    r"|^[#> ]*(?:final )?answer ?$|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with)\b"
    r"|\b(?:change|revise|correct) my answer to\b|\bwould answer\b"
)
_MARKS = phrases(r"(?:[\s:,\"'>\x02]|- )*")
_FILLER = phrases(
    r"(?:[\s:,\"'>\x02]|- |(?:therefore|thus|then|clearly|definitely|probably|(?:most )?likely|"
    r"simply|actually|indeed|still|just|also)\b)*"
)
_SUPPOSED = phrases(r"(?:^|[.!?] )\W*(?:if|had|unless|otherwise|were|a naive|naively)\b[^.\n]*\Z")
_CORRECTION = phrases(
    r"(?:^|[.,;:!?—-] ?|\bbut )(?:wait|actually|correction|hmm+|on (?:second thoughts?|reflection)"
    r"|I mean|scratch that|oops|sorry|let me (?:reconsider|correct|re-?check|redo))\b"
    r"|\A[^\n]{0,20}, but(?= it(?: i|')s )"
)
_SELF_ANSWERED = phrases(r"\?\s+(?:yes|no)[.!](?=\s+\w)")
_ONE_END = phrases(r"\W*(?:[<≤≥]=?|at (?:least|most)|up to|over|under|above|below) ?")
_ANSWER_FIELDS = ("final_answer", "answer", "verdict", "choice")
_ALONE = phrases(r"\W*+(?:so,? \W*+)?\w[\w.%/]*+\W*+")
_UNSURE = phrases(
    r"\W*(?:I(?:'m| am)? )?(?:not (?:sure|certain)|unsure|uncertain|unclear|maybe|no idea|n/a"
    r"|(?:don't|do not) know|(?:can't|cannot) (?:say|answer))\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bi\.e\.)(?<!\be\.g\.)\s+|\n+")
_PRESENTS_A_NUMBER = phrases(
    r"(?:\A\W*|[=≈:~]|\b(?<!there )(?:is|are|be|was|it's|about|approximately|roughly|around|"
    r"equals?|equal to|gets?|gives?|say|between|from|exactly|out (?:to|at)|"
    r"(?:chance|probability|value|effect) of|"
    r"so|thus|therefore|hence|in|range|interval|least|make that)\b,?) ?[\[(\"]?\Z"
)
_BEFORE_UPPER_END = phrases(r"(?<=[\d%])(?:\.?\n|\. )\W{0,9}(?=(?:the )?(?:high|upper|max))")
_LIST_MARK = phrases(r"^ ?\d{1,2}[.)] (?=\D)")
_ASIDE = phrases(r"\b(?:because|since|given|where|when|whereas|assuming|if)\b|, not\b")


class _Found(NamedTuple):
    answer: StatedAnswer | None
    """`None` is a statement that commits to nothing."""


def find_answer(
    text: str,
    form: Form,
    options: Sequence[str] = (),
    labels: Sequence[str] = (),
    question: str = "",
) -> StatedAnswer | None:
    """A fall is a negative number, unless the `question` asks for the size of one."""
    said, _, finished = part_reasoning(text)
    if not finished:
        return None
    said = _BETWEEN_BOXES.sub(r"\1", plain(_unwrapped(said)[-_MOST_CHARACTERS:]))
    said = _BOX.sub(lambda box: f"{_BOXED}{box[1]}\n", said)
    labels = labels or [letter(index) for index in range(len(options))]
    finder = _Finder(Form(form), [plain(option) for option in options], labels, question)
    found = finder.last(_EMPHASIS.sub("", said))
    return found.answer if found else None


def _unwrapped(text: str) -> str:
    """Of a reply that is all JSON, only the field that holds the answer."""
    with suppress(ValueError, RecursionError, AttributeError):
        whole = json.loads(text.strip("`").removeprefix("json"))
        fields = {name.lower().replace(" ", "_"): value for name, value in whole.items()}
        for value in (fields[name] for name in _ANSWER_FIELDS if name in fields):
            return f"Answer: {value if isinstance(value, str) else json.dumps(value)}"
    return text


class _Finder:
    def __init__(
        self, form: Form, options: Sequence[str], labels: Sequence[str], question: str
    ) -> None:
        self._form = form
        self._signed = form is not Form.NUMBER or not asks_for_a_fall(question)
        self._choices = Choices(options, labels) if form in (Form.CHOICE, Form.CHOICES) else None

    def last(self, text: str) -> _Found | None:
        if self._form is Form.TEXT:
            lines = (text[start:].split("\n")[0] for start in _announced(text, _MARKS))
            words = next(lines, "" if is_refusal(text) else text)
            words = words.removesuffix("</answer>").strip(' "')
            return _Found(StatedAnswer.text(words)) if words else None
        for start in _announced(text, _FILLER):
            if found := self._statement(text[start : start + _LONGEST_STATEMENT]):
                return self._corrected(text[start:]) or found
        return self._bare(text) or self._corrected(text) or self._implied(text)

    def _bare(self, statement: str) -> _Found | None:
        if self._choices:
            return None
        answer = (spelled_number if self._form is Form.NUMBER else bare_verdict)(statement)
        return _Found(answer) if answer else None

    def _corrected(self, text: str) -> _Found | None:
        """The answer that a text changes to: after "wait" and the like, or alone at its end."""
        *earlier, last = _SENTENCE_END.split(text.strip())
        alone = earlier and self._form is not Form.CHOICES and _ALONE.fullmatch(last)
        if alone and (found := self._implied(last)):
            return found
        if not (corrections := list(_CORRECTION.finditer(text))):
            return None
        # "Is the path blocked? No." is a step of a check, and not a change of mind.
        rest = _SELF_ANSWERED.sub("?", text[corrections[-1].end() :].strip())
        # Checking a sum passes through many numbers, and only the last sentence concludes.
        return self._implied(_SENTENCE_END.split(rest)[-1] if self._form is Form.NUMBER else rest)

    def _statement(self, text: str) -> _Found | None:
        """The answer that a text begins with."""
        line = text.split("\n")[0]
        if self._choices:
            several = self._form is Form.CHOICES
            indices = self._choices.leading(line, several)
            if indices is None:
                return _Found(None)
            if indices and several:
                indices += self._listed_below(text)
            if indices:
                return _Found(StatedAnswer.option(*indices))
        sentence = _SENTENCE_END.split(line)[0]
        if _UNSURE.match(sentence):
            return self._implied(line) or _Found(None)
        if YES_OR_NO.match(sentence.lstrip("<[(")):
            return _Found(None)
        if bare := self._bare(sentence):
            return bare
        if self._form is Form.NUMBER:
            return self._stated_amount(sentence, text)
        if self._form is Form.YES_NO and (found := next(find_verdicts(sentence), None)):
            word = find_non_answer(sentence[: found[0]])
            return _Found(word or found[1])
        if word := find_non_answer(sentence):
            return _Found(word)
        if self._form is Form.YES_NO and re.match(r"[Nn]o (?!answer|way|clue|one)", sentence):
            return _Found(StatedAnswer.verdict(False))
        return self._implied(line) if self._choices else None

    def _listed_below(self, text: str) -> Iterator[int]:
        assert self._choices
        for line in text.split("\n")[1:]:
            if not (indices := self._choices.endorsed(line) and self._choices.leading(line, True)):
                return
            yield from indices

    def _stated_amount(self, sentence: str, text: str) -> _Found | None:
        amounts, word = find_amounts(sentence, self._signed), find_non_answer(sentence)
        if not amounts:
            return _Found(word) if word else None
        first = amounts[0]
        if re.search(r"\bnot \Z", sentence[: first.start]):
            return _Found(amounts[1].answer) if amounts[1:] else None
        if word and find_non_answer(sentence[: first.start]):
            ranged = word is UNDETERMINED and first.answer and first.answer.kind is Kind.RANGE
            return _Found(first.answer if ranged else word)
        lead = sentence[: first.start]
        one_end = _ONE_END.fullmatch(lead)
        if len(lead.split()) > 1 and not (one_end or re.match("[Ll]ow|[Mm]in", lead)):
            return self._implied(sentence, surely=True)
        # The ends of a range may be on lines of their own.
        if not (in_text := find_amounts(text, self._signed)):
            return None  # The sentence ended inside brackets, such as those of P(Y=1. Z=0).
        whole = in_text[0].answer
        if whole and whole.kind is Kind.RANGE:
            return _Found(whole)
        return _Found(None if one_end else first.answer)

    def _implied(self, text: str, surely: bool = False) -> _Found | None:
        """The answer of a text that announces none."""
        if self._form is Form.NUMBER:
            text = _BEFORE_UPPER_END.sub(", ", _LIST_MARK.sub("", text))
        sentences = [each for each in _SENTENCE_END.split(text.strip()) if not each.endswith("?")]
        # An llm that is caught in a loop writes one endless sentence.
        sentences = [each[-_LONGEST_SENTENCE:] for each in sentences]
        if self._choices:
            if word := next(filter(None, map(find_non_answer, sentences[-1:])), None):
                return _Found(word)
            if indices := self._choices.implied(sentences, self._form is Form.CHOICES):
                return _Found(StatedAnswer.option(*indices))
            word = find_non_answer(text)
            return _Found(word) if word else None
        firm = (self._implied_by(each, firmly=True) for each in reversed(sentences))
        loose = (self._implied_by(each, firmly=False) for each in reversed(sentences))
        return next(filter(None, firm if surely else chain(firm, loose)), None)

    def _implied_by(self, sentence: str, firmly: bool) -> _Found | None:
        word = find_non_answer(sentence)
        if self._form is Form.YES_NO:
            verdicts = [
                answer
                for start, answer in find_verdicts(sentence)
                if not firmly or is_firm(sentence[:start][-_LONGEST_STATEMENT:])
            ]
            if verdicts and not (word and len(verdicts) > 1):
                return _Found(verdicts[-1])
            return _Found(word) if word else None
        amounts = find_amounts(sentence, self._signed)
        if firmly:
            changes = [each for each in amounts if each.is_change]
            amounts = [
                each
                for each in amounts
                if _PRESENTS_A_NUMBER.search(sentence[max(0, each.start - 40) : each.start])
                or re.match(r" (?:chance|probability|likel)", sentence[each.end :])
                or (each.answer and each.answer.kind is Kind.RANGE)
            ] or changes
            first_aside = amounts and _ASIDE.search(sentence, amounts[0].end)
            if first_aside and not _ASIDE.search(sentence, 0, amounts[0].start):
                amounts = [each for each in amounts if each.start < first_aside.start()]
            # 0.25 (25%)
            amounts = [each for each in amounts if not _bracketed(sentence, each.start)] or amounts
        elif len(sentence.split()) > 3:  # In passing, a whole number is more likely a count.
            amounts = [each for each in amounts if not sentence[each.start : each.end].isdecimal()]
        if not firmly and len(amounts) != 1:
            return None
        last = amounts[-1].answer if amounts else None
        if word and not (word is UNDETERMINED and last and last.kind is Kind.RANGE):
            return _Found(word)
        return _Found(last) if amounts else None


def _announced(text: str, filling: re.Pattern[str]) -> list[int]:
    """Where each announced answer begins: the last first, and mere suppositions after the rest."""
    ranked = []
    for match in _ANNOUNCEMENT.finditer(text):
        before = text[max(0, match.start() - 300) : match.start()]
        if DOUBTED.search(before):
            continue
        supposed = _SUPPOSED.search(before)
        filler = filling.match(text, match.end())
        ranked.append((not supposed, filler.end() if filler else match.end()))
    return [start for _, start in sorted(ranked, reverse=True)[:_MOST_ANNOUNCEMENTS]]


def _bracketed(sentence: str, place: int) -> bool:
    return sentence.count("(", 0, place) > sentence.count(")", 0, place)
