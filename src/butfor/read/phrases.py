"""The words of a mention that name something, and how one word relates to another."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache, lru_cache
from itertools import takewhile

from butfor.read.weights import DATA

Phrase = tuple[str, ...]

# Closed classes. Denials go too, since the tagger has already said whether a mention is denied.
FUNCTION_WORDS = frozenset(
    """a an the this that these those its their his her our my your it they he she we you i them him
    is are was were be been being am has have had having do does did doing will would can could
    get gets got getting not no never don't doesn't didn't isn't aren't wasn't weren't hasn't
    haven't hadn't won't dont doesnt didnt isnt arent of to by at for from with and or but as who
    which whether there any all some then still true false when if only""".split()  # noqa: SIM905
)
COPULAS = frozenset(("is", "are", "was", "were", "be", "being", "will", "remains"))
_DEGREES = frozenset(
    """no none some low lower medium moderate high higher normal weak strong mild severe slight
    light heavy small large average marked very poor fair good short long""".split()  # noqa: SIM905
)
DENIALS = re.compile(r"\b(?:no|not|never|nothing|without|neither|nor|free)\b|n't", re.IGNORECASE)
DENYING_PREFIXES = ("non", "un", "dis", "in", "im", "ir", "il")
_DENYING_SUFFIXES = ("less", "free")


class Likeness(IntEnum):
    """How two words relate, the closest first."""

    SAME = 0
    DENIED = 1
    OPPOSITE = 2
    KIN = 3
    """They begin alike, as "allergy" and "allergic" do."""
    SYNONYM = 4
    UNRELATED = 5


def to_phrase(written: Iterable[str]) -> tuple[Phrase, bool]:
    """The naming words of a mention, and whether "non-" denies them."""
    words = list(written)
    kept = [
        word.lower().replace("\u2019", "'").removesuffix("'s")
        for word in words
        if (word.lower().replace("\u2019", "'") not in FUNCTION_WORDS and word not in "().:/=-")
        or (word.isupper() and len(word) == 1 and word is words[-1])
        or (word.lower() == "some" and word is words[-1])
    ] or [word.lower() for word in words]
    denials = sum(word.startswith("non-") for word in kept)
    return tuple(word.removeprefix("non-") for word in kept), denials % 2 == 1


def content(phrase: Phrase) -> list[str]:
    """Single words, with compounds taken apart."""
    joined = re.sub(rf"-({'|'.join(_DENYING_SUFFIXES)})\b", r"\1", " ".join(phrase))
    words = re.findall(r"\d+[.:]\d+|[^\W_]+|[<>]", joined)
    return [word for word in words if word not in FUNCTION_WORDS or len(word) == 1] or [*phrase]


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    import snowballstemmer  # type: ignore[import-untyped]

    word = _irregular().get(word, word)
    word = re.sub(r"(?<=[il])ves$", "f", word)
    return str(snowballstemmer.stemmer("english").stemWord(word)).removesuffix("e") or word


@lru_cache(maxsize=65536)
def stems(phrase: Phrase) -> frozenset[str]:
    return frozenset(map(stem, content(phrase)))


@lru_cache(maxsize=65536)
def likeness(one: str, other: str) -> Likeness:
    if stem(one) == stem(other):
        return Likeness.SAME
    if _denies(one, other) or _denies(other, one):
        return Likeness.DENIED
    senses, other_senses = _senses().get(stem(one), set()), _senses().get(stem(other), set())
    if any(-sense in other_senses for sense in senses):
        return Likeness.OPPOSITE
    if _are_kin(one, other):
        return Likeness.KIN
    return Likeness.SYNONYM if senses & other_senses else Likeness.UNRELATED


def leaning(word: str) -> int:
    """1 for a word like "high" or "pass", -1 for one like "low" or "unpaid", and else 0."""
    senses = _senses().get(stem(word), set())
    votes = sum(1 if sense > 0 else -1 for sense in senses)
    if not votes and len(word) > 5 and word.startswith(("non", "un")) and word[:5] != "under":
        return -1
    return (votes > 0) - (votes < 0)


def is_degree(word: str) -> bool:
    """Whether it grades something, and so names no variable by itself."""
    return word in _DEGREES


def _are_kin(one: str, other: str) -> bool:
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
    shortest = min(len(stem(one)), len(stem(other)))
    return (one + other).isalpha() and shared >= max(shortest - (shortest > 4), 3)


def _denies(denial: str, word: str) -> bool:
    roots = [denial.removeprefix(prefix) for prefix in DENYING_PREFIXES]
    roots += [denial.removesuffix(suffix) for suffix in _DENYING_SUFFIXES]
    return any(
        root != denial and len(root) > 2 and (stem(root) == stem(word) or _are_kin(root, word))
        for root in roots
        if denial[:3] != word[:3] or denial.endswith(_DENYING_SUFFIXES)
    )


@cache
def _senses() -> dict[str, set[int]]:
    """For each stem, its lines in the list of opposites: positive on the left, else negative."""
    senses = defaultdict(set)
    for number, line in enumerate((DATA / "opposites.txt").read_text("utf-8").splitlines(), 1):
        for sign, side in zip((1, -1), line.split("|"), strict=True):
            for word in side.split():
                senses[stem(word)].add(sign * number)
    return dict(senses)


@cache
def _irregular() -> dict[str, str]:
    families = map(str.split, (DATA / "irregular.txt").read_text("utf-8").splitlines())
    return {form: family[0] for family in families for form in family[1:]}
