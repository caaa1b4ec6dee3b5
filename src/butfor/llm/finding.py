"""Finds the last answer that a reply states.

An announced answer ("Answer: ...", a box) is preferred to one that is only implied, unless the
reply goes on to correct it. A reply that commits to nothing gives `None`, never a guess.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from butfor.llm.choices import Choices
from butfor.llm.numerals import find_amounts, plain
from butfor.llm.reasoning import part_reasoning
from butfor.llm.stated import CONTRADICTORY, UNDETERMINED, Form, Kind, StatedAnswer, letter

_MOST_CHARACTERS = 20_000
"""Of a longer reply, only the end is read."""
_LONGEST_STATEMENT = 600
_MOST_ANNOUNCEMENTS = 30


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.MULTILINE)


_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_BETWEEN_BOXES = re.compile(r"\}((?: ?,| ?-| ?,? and| to) ?)\\boxed\{")
_BOXED = " \x02"
"""Stands before what was in a box."""
_EMPHASIS = re.compile(r"\*\*+|__+|(?<![\w)] )(?<![\w)])\*(?=\w)|(?<=[\w.%])\*(?![ ]?[\d(.])")
_ANNOUNCEMENT = _pattern(
    r"\x02|<(?:final_)?answer>|^####(?= ?-?\d[\d.,]*$)"
    r"|(?:\b|_)(?:answers?|verdict|(?:correct|right|best|final|my) (?:option|choice)s?)"
    r"(?: \([^()\n]{0,40}\)| to [^.:\n]{1,120}?| here| therefore| then)?"
    r"(?:[\"']? ?(?::|=|->|→|—| - )|,? (?:is|are|(?:would|should|must|will) be|remains)\b:?)"
    r"|^[#> ]*(?:final )?answer ?$|\bI(?: would| will|'d|'ll)? (?:choose|pick|select|go with)\b"
    r"|\b(?:change|revise|correct) my answer to\b"
)
_FILLER = _pattern(
    r"(?:[\s:,\"'>\x02]|- |(?:therefore|thus|then|clearly|definitely|probably|(?:most )?likely|"
    r"simply|actually|indeed|still|just|also)\b)*"
)
_SUPPOSED = _pattern(r"(?:^|[.!?] )\W*(?:if|had|unless|otherwise|were|a naive|naively)\b[^.\n]*\Z")
_CORRECTION = _pattern(
    r"(?:^|[.,;:!?—-] ?|\bbut )(?:wait|actually|correction|on (?:second thoughts?|reflection)"
    r"|I mean|scratch that|oops|sorry|let me (?:reconsider|correct|re-?check|redo))\b"
    r"|\bbut it(?: i|')s (?:actually|in fact|really)\b"
)
_UNSURE = _pattern(
    r"\W*(?:I(?:'m| am)? )?(?:not (?:sure|certain)|unsure|uncertain|unclear|maybe|no idea|n/a"
    r"|(?:don't|do not) know|(?:can't|cannot) (?:say|answer))\b"
)
_OPEN = _pattern(
    r"\b(?:undetermined|indeterminate|un(?:der)?determin\w+|(?:un|non-?)identifi(?:able|ed)"
    r"|(?:can ?not|can't|not|impossible to|unable to) (?:be )?(?:uniquely )?"
    r"(?:determin|identifi)\w+"
    r"|(?:not enough|insufficient) (?:information|data))\b|\A\W*unknown\W*\Z"
)
_CLASH = _pattern(
    r"\b(?:contradictory|contradiction|inconsistent|contradict (?:each other|one another)"
    r"|(?:facts|statements|premises) (?:are in )?conflict)\b"
)
_DENIED = _pattern(
    r"(?:\b(?:not|no|nothing|neither|nor|without|if|whether)|n't)(?: \w+){0,3} \W?\Z"
)
_YES_OR_NO = _pattern(r"\b(?:yes|no)\W{0,2}(?: or | and |/| nor | maybe )\W{0,2}(?:yes|no)\b")
_VERDICT = _pattern(
    r"\b(?:yes\b|no\b(?=[\"')\]}]* ?(?:[.,;:!(—<]|- |$)| (?:because|since|as|it|the|there|they)\b))"
    r"|\A\W*(?:true|false|yep|yeah|nope)\b(?=[\"'}]* ?(?:[.,;:!(]|$))"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bi\.e\.)(?<!\be\.g\.)\s+|\n+")
_PRESENTS_A_NUMBER = _pattern(
    r"(?:\A\W*|[=≈:~]|\b(?:is|are|be|was|it's|about|approximately|roughly|around|equals?|equal to|"
    r"gets?|gives?|say|between|from|exactly|out (?:to|at)|(?:chance|probability|value|effect) of|"
    r"so|thus|therefore|hence|in|range|interval|least|make that)\b,?) ?[\[(\"]?\Z"
)
_BEFORE_UPPER_END = _pattern(r"(?<=[\d%])(?:\.?\n|\. )\W{0,9}(?=(?:the )?(?:high|upper|max))")
_LIST_MARK = _pattern(r"^ ?\d{1,2}[.)] (?=\D)")
_ASIDE = _pattern(r"\b(?:because|since|given|where|when|whereas|assuming|if)\b|, not\b")


class _Found(NamedTuple):
    answer: StatedAnswer | None
    """`None` is a statement that commits to nothing."""


def find_answer(
    text: str, form: Form, options: Sequence[str] = (), labels: Sequence[str] = ()
) -> StatedAnswer | None:
    said, _, finished = part_reasoning(text)
    if not finished:
        return None
    said = _BETWEEN_BOXES.sub(r"\1", plain(said[-_MOST_CHARACTERS:]))
    said = _BOX.sub(lambda box: f"{_BOXED}{box[1]}\n", said)
    labels = labels or [letter(index) for index in range(len(options))]
    finder = _Finder(Form(form), [plain(option) for option in options], labels)
    found = finder.last(_EMPHASIS.sub("", said))
    return found.answer if found else None


class _Finder:
    def __init__(self, form: Form, options: Sequence[str], labels: Sequence[str]) -> None:
        self._form = form
        self._choices = Choices(options, labels) if form in (Form.CHOICE, Form.CHOICES) else None

    def last(self, text: str) -> _Found | None:
        if self._form is Form.TEXT:
            lines = (text[start:].split("\n")[0] for start in _announced(text))
            words = next(lines, text).removesuffix("</answer>").strip(' "')
            return _Found(StatedAnswer.text(words)) if words else None
        for start in _announced(text):
            if found := self._statement(text[start : start + _LONGEST_STATEMENT]):
                return self._corrected(text[start:]) or found
        return self._corrected(text) or self._implied(text)

    def _corrected(self, text: str) -> _Found | None:
        corrections = list(_CORRECTION.finditer(text))
        return self._implied(text[corrections[-1].end() :]) if corrections else None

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
        if _YES_OR_NO.match(sentence.lstrip("<[(")):
            return _Found(None)
        if self._form is Form.NUMBER:
            return self._stated_amount(sentence, text)
        if self._form is Form.YES_NO and (found := next(_verdicts(sentence), None)):
            word = _special(sentence[: found[0]])
            return _Found(word or found[1])
        if word := _special(sentence):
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
        amounts, word = find_amounts(sentence), _special(sentence)
        if not amounts:
            return _Found(word) if word else None
        first = amounts[0]
        if re.search(r"\bnot \Z", sentence[: first.start]):
            return _Found(amounts[1].answer) if amounts[1:] else None
        if word and _special(sentence[: first.start]):
            ranged = word is UNDETERMINED and first.answer and first.answer.kind is Kind.RANGE
            return _Found(first.answer if ranged else word)
        if len(sentence[: first.start].split()) > 3 and not re.match("[Ll]ow|[Mm]in", sentence):
            return self._implied(sentence)
        # The ends of a range may be on lines of their own.
        whole = find_amounts(text)[0].answer
        return _Found(whole if whole and whole.kind is Kind.RANGE else first.answer)

    def _implied(self, text: str) -> _Found | None:
        """The answer of a text that announces none."""
        if self._form is Form.NUMBER:
            text = _BEFORE_UPPER_END.sub(", ", _LIST_MARK.sub("", text))
        sentences = [each for each in _SENTENCE_END.split(text.strip()) if not each.endswith("?")]
        if self._choices:
            if word := next(filter(None, map(_special, sentences[-1:])), None):
                return _Found(word)
            if indices := self._choices.implied(sentences, self._form is Form.CHOICES):
                return _Found(StatedAnswer.option(*indices))
            word = _special(text)
            return _Found(word) if word else None
        firm = (self._implied_by(each, firmly=True) for each in reversed(sentences))
        loose = (self._implied_by(each, firmly=False) for each in reversed(sentences))
        return next(filter(None, firm), None) or next(filter(None, loose), None)

    def _implied_by(self, sentence: str, firmly: bool) -> _Found | None:
        word = _special(sentence)
        if self._form is Form.YES_NO:
            verdicts = [
                answer
                for start, answer in _verdicts(sentence)
                if not firmly or _is_firm(sentence[:start])
            ]
            if verdicts and not (word and len(verdicts) > 1):
                return _Found(verdicts[-1])
            return _Found(word) if word else None
        amounts = find_amounts(sentence)
        if firmly:
            amounts = [
                each
                for each in amounts
                if _PRESENTS_A_NUMBER.search(sentence[max(0, each.start - 40) : each.start])
                or re.match(r" (?:chance|probability|likel)", sentence[each.end :])
                or (each.answer and each.answer.kind is Kind.RANGE)
            ]
            first_aside = amounts and _ASIDE.search(sentence, amounts[0].end)
            if first_aside and not _ASIDE.search(sentence, 0, amounts[0].start):
                amounts = [each for each in amounts if each.start < first_aside.start()]
            # 0.25 (25%)
            amounts = [each for each in amounts if not _bracketed(sentence, each.start)] or amounts
        elif len(amounts) != 1 or len(sentence.split()) > 4:
            return None
        last = amounts[-1].answer if amounts else None
        if word and not (word is UNDETERMINED and last and last.kind is Kind.RANGE):
            return _Found(word)
        return _Found(last) if amounts else None


def _announced(text: str) -> list[int]:
    """Where each announced answer begins: the last first, and mere suppositions after the rest."""
    ranked = []
    for match in _ANNOUNCEMENT.finditer(text):
        supposed = _SUPPOSED.search(text[max(0, match.start() - 300) : match.start()])
        filler = _FILLER.match(text, match.end())
        ranked.append((not supposed, filler.end() if filler else match.end()))
    return [start for _, start in sorted(ranked, reverse=True)[:_MOST_ANNOUNCEMENTS]]


def _verdicts(sentence: str) -> Iterator[tuple[int, StatedAnswer]]:
    sentence = _YES_OR_NO.sub(lambda both: "_" * len(both[0]), sentence)
    for match in _VERDICT.finditer(sentence):
        if not re.search(
            r"(?:\bnot|n't|than)(?: an?| say)? \W?\Z", sentence[: match.start()][-20:]
        ):
            yes = match[0].lower().endswith(("yes", "true", "yep", "yeah"))
            yield match.start(), StatedAnswer.verdict(yes)


def _is_firm(before: str) -> bool:
    """Whether a yes or no after these words is the speaker's own conclusion."""
    if re.search(r"\b(?:some|might|may|could|if|although|naive\w*|tempt\w+)\b", before, re.I):
        return bool(re.search(r"\bbut\b[^,]*\Z", before))
    return not re.search(r"\w", before) or bool(
        re.search(r"(?:[,:—-]|\bso|\bis|\bsay) ?\W?\Z", before)
    )


def _special(text: str) -> StatedAnswer | None:
    """Contradictory or undetermined, whichever the text affirms first."""
    found = [
        (match.start(), answer is UNDETERMINED)
        for pattern, answer in ((_CLASH, CONTRADICTORY), (_OPEN, UNDETERMINED))
        for match in pattern.finditer(text)
        if not _DENIED.search(text[max(0, match.start() - 50) : match.start()])
    ]
    return (UNDETERMINED if min(found)[1] else CONTRADICTORY) if found else None


def _bracketed(sentence: str, place: int) -> bool:
    return sentence.count("(", 0, place) > sentence.count(")", 0, place)
