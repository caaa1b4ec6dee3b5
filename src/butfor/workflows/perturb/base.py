"""What the edits share: how one declines, the words they know, and rewriting a question."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any, TypeAlias

from butfor.evaluate.question import Question
from butfor.llm.stated import Kind, StatedAnswer

Edit: TypeAlias = Callable[[Question, Random], Question]
"""It raises `Skip` unless it is sure that the gold of what it returns is true."""

_ABOUT_WORDING = re.compile(
    r"\b(?:letters?|spell\w*|rhym\w+|alphabet\w*|syllables?|initials?|anagrams?|synonyms?|antonyms?"
    r"|words?|sentences?|paragraphs?|phrases?|pronouns?|grammar|grammatical\w*|translat\w+"
    r"|summar\w+|mention\w*|quot\w+|verbatim)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"""[.!?]['"”)]*(?:[ \t]+(?=\S)|\s*$)|[ \t]*\n\s*(?:[-*•][ \t]+)?""")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|vs|approx|e\.g|i\.e|U\.S|U\.K|[ap]\.m)\.$")


class Skip(Exception):
    """The edit does not apply, or might change the answer. The message is the reason counted."""


@cache
def lexicon() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text("utf-8"))


@cache
def word_list(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in lexicon()[name].split())


def is_templated(question: Question) -> bool:
    """Whether it is in the generator's own words, where every sentence stands alone."""
    return question.is_generated and not question.metadata.get("model_written")


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Without the spaces and bullets between them."""
    spans, start = [], 0
    for mark in _SENTENCE_END.finditer(text):
        if _ABBREVIATION.search(text[max(0, mark.start() - 8) : mark.start() + 1]):
            continue
        is_stop = mark[0][0] in ".!?"
        if sentence := text[start : mark.end() if is_stop else mark.start()].rstrip():
            spans.append((start, start + len(sentence)))
        start = mark.end()
    if text[start:].strip():
        spans.append((start, len(text.rstrip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def refuse_if_about_wording(question: Question) -> None:
    asked = [each for each in sentences(question.question) if each.endswith("?")]
    asking = " ".join((*(asked or [question.question]), question.instruction or ""))
    # The usual instructions ask for "a short phrase or sentence", of the reply.
    for usual in lexicon()["instructions"]:
        asking = asking.replace(usual, "")
    if not question.is_generated and _ABOUT_WORDING.search(asking):
        raise Skip("it may ask about the wording itself")


def any_of(words: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    """Whole words only, though an underscore parts them, as it does in a variable's name."""
    choices = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", flags)


def swapper(swaps: Mapping[str, str]) -> Callable[[str], str]:
    """Makes all the swaps at once, in any letter case, and keeps a capital where there was one."""
    pattern = any_of(swaps, re.IGNORECASE)

    def swapped(match: re.Match[str]) -> str:
        new = swaps.get(match[0].lower(), match[0])
        return new[:1].upper() + new[1:] if match[0][0].isupper() else new

    return lambda text: pattern.sub(swapped, text)


def rewritten(question: Question, change: Callable[[str], str], *, notes: bool) -> Question:
    """The change made wherever words are. With `notes`, in the annotations too."""

    def within(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {change(key): within(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [within(each) for each in value]
        return change(value) if isinstance(value, str) else value

    options, gold = tuple(map(change, question.options)), question.gold
    if len(set(options)) < len(set(question.options)):
        raise Skip("two options would become the same")
    annotations = question.annotations
    return replace(
        question,
        context=change(question.context),
        question=change(question.question),
        options=options,
        gold=StatedAnswer.text(*map(change, gold.texts)) if gold.kind is Kind.TEXT else gold,
        annotations={k: within(v) for k, v in annotations.items()} if notes else annotations,
    )


def noting(question: Question, change: str) -> Question:
    """With a column that says what was done."""
    return replace(question, metadata={**question.metadata, "change": change})
