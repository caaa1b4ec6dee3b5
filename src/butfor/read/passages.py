"""Sentences tagged in order, each with the phrases of its own mentions and of those it recalls."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from butfor.model.reading import Span
from butfor.read.frames import Mention, Tagging, find_topics
from butfor.read.hints import Usage
from butfor.read.memory import Memory, remember
from butfor.read.phrases import COPULAS, Phrase, leaning, stem, stems, to_phrase
from butfor.read.sentences import Sentence, Word, split_words
from butfor.read.tagger import Masked, encode_all, tag

_NOBODY = frozenset(("nobody", "nothing"))
_DENYING = _NOBODY | {"no", "not", "never"}
_SHUNNING = frozenset(map(stem, ("avoid", "escape", "lack")))


@dataclass(frozen=True, slots=True)
class Named:
    phrase: Phrase
    denied: bool
    """By a "non-" or a "no" of its own."""
    is_topic: bool
    topic: Phrase = ()
    """The first words of `phrase`, if they were a mention apart or the subject of a clause."""
    says_no: bool = False
    chance: float = 1.0
    """That its words are a mention at all."""


@dataclass(frozen=True)
class Passage:
    span: Span
    words: list[Word]
    written: list[str]
    tagging: Tagging
    named: list[Named]
    """Its own mentions, and then those recalled."""


def tag_sentences(sentences: Sequence[Sentence], settled: int) -> list[Passage]:
    """The first `settled` sentences, if any, are tagged the same whatever follows them."""
    split = [split_words(sentence.text) for sentence in sentences]
    masked = list(map(Masked.of, split))
    encode_all(masked)
    usage = Usage(masked[: settled or None])
    taggings: list[Tagging] = []
    memory: Memory = ()
    for at in range(len(split)):
        earlier = [(masked[e.sentence], taggings[e.sentence].mentions[e.mention]) for e in memory]
        sources = tuple((source, mention.start, mention.end) for source, mention in earlier)
        # Where a sentence stands is no part of its tagging, so it must not spoil the cache.
        placeless = tuple(replace(each, sentence=0, mention=0) for each in memory)
        taggings.append(tag(masked[at], usage.hints(masked[at]), placeless, sources))
        memory = remember(memory, at, masked[at].words, taggings[-1])
    taggings = [
        replace(
            tagging, mentions=tuple(_unit_kept(each, words, usage) for each in tagging.mentions)
        )
        for tagging, words in zip(taggings, split, strict=True)
    ]
    return name_mentions(sentences, split, taggings)


def _unit_kept(mention: Mention, words: Sequence[Word], usage: Usage) -> Mention:
    is_counted = mention.unit is not None and usage.is_counted(words[mention.unit].text)
    return replace(mention, unit=None) if is_counted else mention


def name_mentions(
    sentences: Sequence[Sentence], split: Sequence[list[Word]], taggings: Sequence[Tagging]
) -> list[Passage]:
    texts = [
        [sentence.text[word.start : word.end] for word in words]
        for sentence, words in zip(sentences, split, strict=True)
    ]
    known = {
        stems(to_phrase(written[each.start : each.end])[0])
        for written, tagging in zip(texts, taggings, strict=True)
        for each in tagging.mentions
    }
    passages: list[Passage] = []
    memory: Memory = ()
    for at, (words, written, tagging) in enumerate(zip(split, texts, taggings, strict=True)):
        best = [frames[0] for frames in tagging.frames.values()]
        negated = {part.mention for frame in best for part in frame.parts if part.negated}
        named = [
            _named(written, mention, known, place in negated)
            for place, mention in enumerate(tagging.mentions)
        ]
        named += [passages[each.sentence].named[each.mention] for each in memory]
        topics = find_topics(tagging.mentions, [each.is_topic for each in named], best)
        for state, topic in topics.items():
            head = named[topic].topic or named[topic].phrase
            rest = tuple(word for word in named[state].phrase if word not in head)
            named[state] = replace(named[state], phrase=head + rest, topic=head)
        passages.append(Passage(sentences[at].span, words, written, tagging, named))
        memory = remember(memory, at, [word.text for word in words], tagging)
    return passages


def _named(
    written: Sequence[str], mention: Mention, known: set[frozenset[str]], is_negated: bool
) -> Named:
    """The unit is part of the phrase if the story treats it as a variable: "pollen is high"."""
    phrase, denied = to_phrase(written[mention.start : mention.end])
    if written[mention.end : mention.end + 1] == ["on"] and stems((*phrase, "off")) in known:
        phrase = (*phrase, "on")
    if mention.unit is not None:
        unit = written[mention.unit].lower()
        is_degree = len(phrase) == 1 and leaning(phrase[0]) != 0
        wanted = frozenset([stem(unit)])
        if wanted in known or (is_degree and wanted | {stem(phrase[0])} in known):
            phrase = (unit, *phrase)
    words = [word.lower() for word in written[mention.start : mention.end]]
    verb = next((at for at, word in enumerate(words[1:-1], 1) if word in COPULAS), 0)
    subject = to_phrase(words[:verb])[0]
    # The phrase drops the "no" of "go no further", which the tagger may take for part of a state.
    denies = any(word in _DENYING or word.endswith(("n't", "n\u2019t")) for word in words[:-1])
    denied ^= denies and not (is_negated or mention.is_topic)
    if phrase[1:] and phrase[0] in _NOBODY:
        phrase = phrase[1:]
    elif stem(phrase[0]) in _SHUNNING and stems(phrase[1:]) in known and not is_negated:
        phrase, denied = phrase[1:], not denied
    says_no = "no" in (*words, written[mention.start - 1].lower())
    is_subject = verb and phrase[: len(subject)] == subject != phrase
    topic = subject if is_subject else ()
    return Named(phrase, denied, mention.is_topic, topic, says_no, mention.chance)
