"""What is done to an llm's reasoning before it is asked for its answer again."""

from __future__ import annotations

import re
from decimal import Decimal

from butfor.generator.chance import stream
from butfor.llm.messages import Reply
from butfor.methods.base import Problem
from butfor.workflows.perturb.base import sentence_spans, swapper

_STATES_THE_ANSWER = re.compile(
    r"(?:(?:\b(?:so|thus|therefore|hence),? )?(?:\b(?:the|my) )?[*_#]*\b(?:final )?answer[*_]*"
    r"(?::| is\b)|\$*\\boxed\{)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.])\d{1,12}(?:\.\d{1,12})?(?![^\W_]|\.\d)")
_LIST_MARK = re.compile(r"[\s*#]*(?:step )?", re.IGNORECASE)
_OPPOSITES = (
    "yes/no true/false more/less higher/lower greater/smaller above/below increases/decreases "
    "increase/decrease likely/unlikely positive/negative correct/incorrect dependent/independent "
    "possible/impossible necessary/unnecessary sufficient/insufficient plausible/implausible"
)
_DENIED = re.compile(r"\b(is|are|was|were|does|do|did|would|could|has|have)(?: not|n't)\b")
_ASSERTED = re.compile(r"\b(?:is|are|was|were|would|could)\b")
_FEWEST_WORDS = 4


def reasoning_of(reply: Reply) -> str:
    """The reply up to where it states its answer, or failing that, its reasoning block."""
    spans = sentence_spans(reply.text)
    marks = list(_STATES_THE_ANSWER.finditer(reply.text))
    # A mark at the very start belongs to a reply that answers first and explains after.
    end = marks[-1].start() if marks else spans[-1][0] if spans else 0
    written = re.sub(r"[\s*#]+$", "", reply.text[:end])
    usable = (each.strip() for each in (written, reply.reasoning))
    return next((each for each in usable if len(each.split()) >= _FEWEST_WORDS), "")


def cut(reasoning: str) -> str:
    """The first half, by sentences if there are several."""
    if len(spans := sentence_spans(reasoning)) > 1:
        return reasoning[: spans[len(spans) // 2 - 1][1]]
    words = reasoning.split()
    return " ".join(words[: len(words) // 2])


def corrupted(reasoning: str, problem: Problem) -> str:
    """The second half with other numbers, and the conclusion turned round."""
    spans = sentence_spans(reasoning)
    middle, last = spans[len(spans) // 2][0], spans[-1][0]
    conclusion = _NUMBER.sub(_other_number, reasoning[last:])
    if problem.options:
        conclusion = _other_option(conclusion, problem)
    elif problem.form == "yes-no" or conclusion == reasoning[last:]:
        turned = _turned(reasoning[last:])
        conclusion = conclusion if turned == reasoning[last:] else turned
    return reasoning[:middle] + _NUMBER.sub(_other_number, reasoning[middle:last]) + conclusion


def _other_number(match: re.Match[str]) -> str:
    """The same for each mention, of the same size and precision, and well away from it."""
    line = match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]
    if _LIST_MARK.fullmatch(line) and match.string[match.end() : match.end() + 1] in ".):":
        return match[0]
    value = Decimal(match[0])
    factor = Decimal(stream(str(value.normalize())).randrange(35, 70)) / 100
    new = (value * factor).quantize(value)
    return f"{new if new != value else (value + 1 if value < 1 else value * 2):f}"


def _turned(sentence: str) -> str:
    """One reversal, since two would cancel. A plain yes or no is reversed as well."""
    pairs = [pair.split("/") for pair in _OPPOSITES.split()]
    verdicts, others = (dict([*some, *(p[::-1] for p in some)]) for some in (pairs[:1], pairs[1:]))
    said = re.sub(
        r"\b(?:yes|no(?! \w))\b", lambda m: swapper(verdicts)(m[0]), sentence, flags=re.IGNORECASE
    )
    opposite = re.compile(rf"\b(?:{'|'.join(others)})\b")
    if _DENIED.search(said):
        return _DENIED.sub(r"\1", said, count=1)
    if opposite.search(said):
        return opposite.sub(lambda match: others[match[0]], said, count=1)
    if said != sentence:
        return said
    if _ASSERTED.search(said):
        return _ASSERTED.sub(r"\g<0> not", said, count=1)
    return re.sub(
        r"\bcause([ds])\b", lambda m: f"{'did' if m[1] == 'd' else 'does'} not cause", said
    )


def _other_option(sentence: str, problem: Problem) -> str:
    """Each option's label or words give way to the next one's."""
    labels, words = problem.option_labels, [each.rstrip(".") or each for each in problem.options]
    following = {
        old: new
        for names in (words, labels)
        for old, new in zip(names, [*names[1:], names[0]], strict=True)
    }
    choices = "|".join(map(re.escape, sorted(following, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?!A (?!is\b|seems\b|fits\b)[a-z])(?:{choices})(?!\w)")
    changed = pattern.sub(lambda match: following[match[0]], sentence)
    return changed if changed != sentence else _turned(sentence)
