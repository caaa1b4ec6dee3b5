"""Gives other names to a story's people, or to variables whose names mean nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise, permutations
from random import Random

from butfor.evaluate.question import Question
from butfor.model.notation import parse_model
from butfor.workflows.perturb import base
from butfor.workflows.perturb.base import Skip, word_list

_NAME_LISTS = ("female_names", "male_names", "other_names")
_LETTERS = "BCDFGHJKLMNQRSTUVWXYZ"
_ONSETS = ("br", "cl", "dw", "fr", "gn", "kl", "pr", "sp", "str", "thw", "vr", "zl")
_ENDINGS = ("bsk", "dgen", "ffik", "lbo", "mvet", "ndle", "ptor", "rgun", "xil", "zmar")
_FEWEST_SYMBOLS = 2

_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_STIPULATES = re.compile(r"\b(?:suppos\w+|assum\w+|imagine|hypothetical|we know|if)\b", re.I)
_RELATES = r"(?:causes?|affects?|influences?|prevents?|inhibits?|implies|correlates?)"
_AS_A_VARIABLE = (
    rf"\b{{0}}(?: event)? (?:{_RELATES}|(?:has|have) an? (?:\w+ )?effect|is (?:true|false)"
    rf"|(?:is|are) (?:independent|correlated))"
    rf"|(?:{_RELATES}(?: with)?|effect on|leads? to|independent of|variables,?)"
    r"(?: (?:not )?\w+(?:,| and| or|, and))* (?:not )?{0}\b"
)


def rename(question: Question, rng: Random) -> Question:
    base.refuse_if_about_wording(question)
    text = question.problem().story
    if question.is_generated:
        swaps = _invented(_made_up_variables(question), text, rng)
    elif symbols := _symbols(question):
        swaps = _invented(symbols, text, rng)
    else:
        swaps = _people(question, rng)
    if any(word.isupper() or word.istitle() for word in swaps):
        pattern = base.any_of(swaps)
        edited = base.rewritten(
            question, lambda each: pattern.sub(lambda m: swaps[m[0]], each), notes=True
        )
    else:
        edited = base.rewritten(question, base.swapper(swaps), notes=True)
    return base.noting(edited, ", ".join(f"{old} to {new}" for old, new in swaps.items()))


def _made_up_variables(question: Question) -> list[str]:
    if question.metadata.get("grounding") != "nonsense":
        raise Skip("its variables are real things, whose names carry meaning")
    if not base.is_templated(question):
        raise Skip("an llm has reworded it, and may have given a name other forms")
    used = set(base.words_of(question.context))
    return [name for name in parse_model(question.annotations["model"]).variables if name in used]


def _symbols(question: Question) -> list[str]:
    """The variables of a puzzle that is all logic, and so is the same under any names.

    Every word must be either a word of logic, or a name that stands where a variable does.
    """
    text = " ".join((question.context, question.question, *question.options))
    stated = " ".join(each for each in base.sentences(text) if not each.endswith("?"))
    tokens, known = _TOKEN.findall(text), word_list("grammar", "logic")
    lettered = "B" in tokens

    def symbol(token: str) -> str | None:
        if len(token) == 1 and token.isupper() and lettered:
            return token
        return token.lower() if token[0].isalpha() and token.lower() not in known else None

    found = list(map(symbol, tokens))
    symbols = list(dict.fromkeys(filter(None, found)))
    if len(symbols) < _FEWEST_SYMBOLS or not _STIPULATES.search(text) or question.labels:
        return []
    if any(all(pair) for pair in pairwise(found)):  # A phrase, such as "heavy rain".
        return []
    if any(token in ("a", "an") and after for token, after in zip(tokens, found[1:], strict=False)):
        return []
    if len({each.isupper() for each in symbols}) > 1:
        return []
    if lettered and re.search(r"\bA (?!(?:is|has|and|or|given|does|directly|\w+s)\b)[a-z]", text):
        return []
    if any(len(one) > 3 and one[:-1] in other for one, other in permutations(symbols, 2)):
        return []  # Forms of one word, such as "smoke" and "smoking".
    flags = 0 if lettered else re.IGNORECASE
    are_variables = all(re.search(_AS_A_VARIABLE.format(each), stated, flags) for each in symbols)
    return symbols if are_variables else []


def _invented(names: Sequence[str], text: str, rng: Random) -> dict[str, str]:
    if names and names[0].isupper():
        pool = [each for each in _LETTERS if each not in _TOKEN.findall(text)]
    else:
        used = set(base.words_of(text))
        made = (onset + rng.choice("aeiou") + end for onset in _ONSETS for end in _ENDINGS)
        pool = [word for word in made if word not in used]
    if not 0 < len(names) <= len(pool):
        raise Skip("it has too many names" if names else "it has no names")
    return dict(zip(names, rng.sample(pool, len(names)), strict=True))


def _people(question: Question, rng: Random) -> dict[str, str]:
    """Each keeps its gender, so that the pronouns still fit."""
    parts = (question.context, question.question, *question.options)
    told = [each for part in parts for each in base.sentences(part)]
    words = [word for each in told for word in re.findall(r"[^\W\d_]+", each)]
    names = [word for word in dict.fromkeys(words) if word in word_list(*_NAME_LISTS)]
    if not names:
        raise Skip("it has no names of people, and no variables with mere labels")
    if any(_names_something_else(each) for each in told):
        raise Skip("it has other proper names, so its people may be real")
    stated = " ".join(s for part in parts[:2] for s in base.sentences(part) if not s.endswith("?"))
    if not base.any_of(names).search(stated):
        raise Skip("it asks about someone whom it does not introduce")
    if any(name.lower() in words or name.upper() in words for name in names):
        raise Skip("a name is also used as a word")
    if any(one != other and other.startswith(one) for one in names for other in words):
        raise Skip("a name may have two forms")

    swaps: dict[str, str] = {}
    for kind in _NAME_LISTS:
        own = [name for name in names if name in word_list(kind)]
        pool = sorted(word_list(kind) - set(words))
        rng.shuffle(pool)
        # With an initial each, no two can be taken for forms of one name.
        initials = {name[0] for name in swaps.values()}
        pool = list({name[0]: name for name in pool if name[0] not in initials}.values())
        if len(own) > len(pool):
            raise Skip("it has too many names")
        swaps |= dict(zip(own, pool, strict=False))
    return swaps


def _names_something_else(sentence: str) -> bool:
    """A surname, title or place, by which a reader might know who is meant."""
    names, ordinary = word_list(*_NAME_LISTS), word_list("grammar", "calendar")
    for clause in re.split(r"""[:"“]|(?<!\w)'|\([A-Za-z]\)""", sentence):
        words = re.findall(r"[^\W\d_]+", clause)
        capitals = [w for w in words[1:] if w.istitle() and w[1:] and w not in names]
        if any(ordinary.isdisjoint((w.lower(), w.lower().removesuffix("s"))) for w in capitals):
            return True
        for one, other in re.findall(r"(?=\b([A-Z][a-z]+)\.? ([A-Z]\w*))", clause):
            is_title = other in names and one.lower() not in ordinary
            if is_title or (one in names and other.isupper() and other != "I"):
                return True
    return False
