"""Verbs, lists and numbers. Every form of a number has exactly the value that it is given."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

_SINGULAR = {"be": "is", "have": "has"}
_FRACTIONS = {
    0.5: "half",
    0.25: "a quarter",
    0.75: "three quarters",
    0.2: "a fifth",
    0.1: "a tenth",
}

SHARE_FORMS = ("percent", "percent", "words", "ratio", "fraction")
CHANCE_FORMS = ("percent", "decimal", "decimal", "in")


@lru_cache(maxsize=4096)
def conjugate(phrase: str, true: bool = True, plural: bool = False) -> str:
    """ "have a fever" as "has a fever", "do not have a fever" and so on."""
    if phrase.startswith("never "):
        return "never " + conjugate(phrase.removeprefix("never "), true, plural)
    verb, space, rest = phrase.partition(" ")
    if verb == "be":
        return f"{'are' if plural else 'is'}{'' if true else ' not'}{space}{rest}"
    if not true:
        return f"{'do' if plural else 'does'} not {phrase}"
    return phrase if plural else _singular(verb) + space + rest


def would(phrase: str, true: bool = True) -> str:
    return f"would {phrase}" if true else f"would not {phrase}"


def listing(parts: Sequence[str], joiner: str = "and") -> str:
    if len(parts) < 3:
        return f" {joiner} ".join(parts)
    return f"{', '.join(parts[:-1])}, {joiner} {parts[-1]}"


def indefinite(noun: str) -> str:
    vowel = noun[0].lower() in "aeiou" and not noun.lower().startswith(("uni", "use", "eu"))
    return f"{'an' if vowel or noun.startswith('hour') else 'a'} {noun}"


def sentence(words: str) -> str:
    return words[0].upper() + words[1:]


@lru_cache(maxsize=4096)
def number(chance: float, form: str = "percent") -> str:
    """The number in that form, or as a percentage where the form cannot hold it exactly."""
    exact = Decimal(repr(chance))
    percent = exact * 100
    if form == "decimal":
        return f"{exact.normalize():f}"
    if form == "fraction" and chance in _FRACTIONS:
        return _FRACTIONS[chance]
    if form in ("ratio", "in") and 0 < chance < 1:
        for whole in (4, 10, 100):
            # As a share, "1 in 10" would take a singular verb.
            if (part := exact * whole) % 1 == 0 and (part > 1 or form == "in") and chance != 0.5:
                return f"{part:.0f} in {whole}"
    return f"{percent.normalize():f}{' percent' if form == 'words' else '%'}"


def _singular(verb: str) -> str:
    if verb in _SINGULAR:
        return _SINGULAR[verb]
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb + "es"
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + "s"
