"""Edits that add a sentence, swap a word, or reword the instruction."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from random import Random

from butfor.evaluate.question import Question
from butfor.llm.stated import Kind
from butfor.model.notation import write_statement
from butfor.model.statements import Ignore
from butfor.workflows.perturb import base
from butfor.workflows.perturb.base import Skip, lexicon, word_list, words_of

_ABOUT_THE_WHOLE = re.compile(
    r"\b(?:main (?:idea|point|topic|theme)|title|tone|sentiment|topic|genre|author|irrelevant"
    r"|how many (?:numbers|facts|statements|percentages)|first (?:fact|statement|number))\b",
    re.IGNORECASE,
)
_OPENS_WITH_A_PRONOUN = re.compile(r"\W*(?:it|its|they|their|these|those)\b", re.IGNORECASE)
_DENIAL = re.compile(r"(?:un|non-?|in|im|ir|il|dis|anti-?)")
_OFFERS = ("undetermined", "contradictory", "range")
_STEM = 4


def add_distractor(question: Question, rng: Random) -> Question:
    """It goes first, where no pronoun can be taken to mean it, unless every sentence is whole."""
    base.refuse_if_about_wording(question)
    problem = question.problem()
    if not question.is_generated and _ABOUT_THE_WHOLE.search(problem.asked):
        raise Skip("it may ask about the text as a whole")
    if _OPENS_WITH_A_PRONOUN.match(problem.story):
        raise Skip("it opens with a pronoun, which could be taken for the distractor")
    stems = _stems(" ".join((problem.text, *question.gold.texts)))
    if not (unrelated := [each for each in lexicon()["distractors"] if not _stems(each) & stems]):
        raise Skip("every distractor shares a word with it")
    added, context = rng.choice(unrelated).format(n=rng.randrange(11, 90)), question.context
    annotations = dict(question.annotations)
    if base.is_templated(question):
        start, _ = rng.choice(base.sentence_spans(context)[1:])
        separator = "\n- " if context[:start].endswith("\n- ") else " "
        context = context[:start] + added + separator + context[start:]
    else:
        context = f"{added}\n\n{context}".rstrip()
    if question.is_generated:
        annotations["model"] += "\n" + write_statement(Ignore(added, "unrelated"))
    return base.noting(replace(question, context=context, annotations=annotations), added)


def swap_synonyms(question: Question, rng: Random) -> Question:
    """Every word that has a safe synonym."""
    return _swap(question, lexicon()["synonyms"], "it has no word with a safe synonym")


def swap_word(old: str, new: str, question: Question, rng: Random) -> Question:
    """Whoever names the pair vouches that it means the same. What plainly does not is skipped."""
    edited = _swap(question, {old: new}, "it does not have the word")
    if lexicon()["synonyms"].get(old) == new:
        return edited
    if _changes_the_claim(old, new.casefold()):
        raise Skip("the swap touches a negation, a quantity or a relation")
    text = question.problem().story
    if new and base.any_of([new], re.IGNORECASE).search(text):
        raise Skip("it has the new word already, perhaps for something else")
    gone = set(words_of(old)) - set(words_of(new)) - word_list("grammar")
    if _stems(" ".join(gone)) & _stems(edited.problem().story) - _stems(new):
        raise Skip("another form of the word would be left behind")
    return edited


def _swap(question: Question, swaps: Mapping[str, str], absent: str) -> Question:
    text = question.problem().story
    pattern = base.any_of(swaps, re.IGNORECASE)
    found = {word: swaps[word] for word in map(str.lower, pattern.findall(text)) if word in swaps}
    if not found:
        raise Skip(absent)
    base.refuse_if_about_wording(question)
    if question.gold.kind is Kind.TEXT and pattern.search(" ".join(question.gold.texts)):
        raise Skip("the word is in its answer")
    if re.search(
        rf"""["“']{pattern.pattern}["”']|\w-{pattern.pattern}|{pattern.pattern}-\w""", text
    ):
        raise Skip("the word is quoted, or is part of another")
    edited = base.rewritten(question, lambda each: _swapped(each, found), notes=False)
    return base.noting(edited, ", ".join(f"{old} to {new or '-'}" for old, new in found.items()))


def _swapped(text: str, swaps: Mapping[str, str]) -> str:
    """The article before a word, and the capital after one that is dropped, are put right."""
    words = base.any_of(swaps).pattern
    swap = base.swapper(swaps)

    def mended(match: re.Match[str]) -> str:
        article, old, gap, following = match.groups("")
        rest = swap(old) + gap + following
        if not swap(old):
            rest = following.upper() if old[0].isupper() else following
            rest = gap + rest if not following and gap.strip() else rest
        if article and rest:
            article = article[0] + ("n " if rest[0].lower() in "aeiou" else " ")
        return article + rest

    # The letter after is looked at only when the word is dropped, as it may begin the next swap.
    after = r"(,? *)(\w?)" if "" in swaps.values() else "()()"
    mended_text = re.sub(rf"(\ban? )?({words}){after}", mended, text, flags=re.IGNORECASE)
    return (
        re.sub(r",? *([.?!])(?=\s|$)", r"\1", mended_text) if "" in swaps.values() else mended_text
    )


def _changes_the_claim(old: str, new: str) -> bool:
    differing = set(words_of(old)) ^ set(words_of(new))
    if differing & word_list("meaningful") or any(map(str.isdigit, "".join(differing))):
        return True
    if old.count("n't") != new.count("n't"):
        return True
    short, long = sorted((old, new), key=len)
    return bool(short and long.endswith(short) and _DENIAL.fullmatch(long.removesuffix(short)))


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in set(words_of(text)) - word_list("grammar") if word[2:]}


def reword_instruction(wording: str | None, question: Question, rng: Random) -> Question:
    """With the given `wording`, or else with butfor's own paraphrase of each sentence."""
    given = question.problem().instruction
    if wording is not None:
        if any(offer in given.lower() and offer not in wording.lower() for offer in _OFFERS):
            raise Skip("the new instruction leaves out an answer that the old one offers")
        return base.noting(replace(question, instruction=wording), wording)
    paraphrases = lexicon()["instructions"]
    reworded = " ".join(paraphrases.get(each, each) for each in base.sentences(given))
    if reworded.split() == given.split():
        raise Skip("its instruction is its own; give another with --instruction")
    return base.noting(replace(question, instruction=reworded), "instruction reworded")
