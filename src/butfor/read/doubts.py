"""Signs that the best reading of a story is not what its writer meant."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from math import prod

from butfor.model.answer import Answer
from butfor.model.model import Model
from butfor.model.query import Comparison, Probability
from butfor.model.reading import Remark, Span
from butfor.model.statements import Confounded, Edge, Latent, Stated
from butfor.read.assembly import Assembled
from butfor.read.claims import PROBABILITY_KINDS, Claim
from butfor.read.hidden import speaks_of_hidden_cause
from butfor.read.labels import ASKING_KINDS, Kind, Role, Test
from butfor.read.naming import Names
from butfor.read.phrases import DENIALS, stems
from butfor.read.sentences import split_words
from butfor.read.variables import Candidate

_INDEPENDENT = re.compile(
    r"\bindependen(?:tly|ce)\b|\bindependent(?! \w)"
    r"|\b(?:are|were|be|as|mutually|all)(?: \w+)? independent\b"
    r"|\bindependent (?:of|from|and|event|cause|variable|factor|chance|probabilit)",
    re.IGNORECASE,
)
_DEPENDENT = re.compile(r"(?:n't|\bnot|\bnever|\bfar from)(?: \w+){0,2} independen", re.IGNORECASE)
_NOT = re.compile(r"\b(?:not|without)\b|n't", re.IGNORECASE)
_SAME = 1e-9
_NO_PART = "it seems to name a variable, but its part was not understood"
_NOTHING_DENIED = "it seems to deny something, but what was not understood"


def _stems(claims: Sequence[Claim]) -> set[str]:
    return {each for claim in claims for use in claim.uses for each in stems(use.phrase)}


def _all_stems(span: Span) -> frozenset[str]:
    words = [word.text for word in split_words(span.text)]
    return stems((*words, *(word.removeprefix("un") for word in words)))


def _silent(candidate: Candidate) -> list[Span]:
    """The sentences of which nothing was made."""
    spoken = {each.span for each in candidate.claims if each.uses or each.kind is not Kind.PLAIN}
    return [span for span in dict.fromkeys(c.span for c in candidate.claims) if span not in spoken]


def words_passed_over(candidate: Candidate, best: Assembled, suspect: bool) -> Iterator[Remark]:
    """A sentence has the words of a variable, and yet nothing was made of them."""
    variables = {
        stems(use.phrase): candidate.places[use.phrase][0]
        for claim in best.used
        for use in claim.uses
        if use.phrase in candidate.places
    }
    by_sentence: dict[Span, list[Claim]] = defaultdict(list)
    for claim in candidate.claims:
        by_sentence[claim.span].append(claim)
    asked = _stems([claim for claim in best.used if claim.span == best.reading.question])
    accounted = {claim.span for claim in best.used}
    for span, claims in by_sentence.items():
        own, passed = _stems(claims), claims[0].overlooked
        used = {variables.get(stems(use.phrase)) for claim in claims for use in claim.uses}
        if all(claim.kind is Kind.PLAIN and not claim.uses for claim in claims):
            passed = claims[0].mentioned - asked
        elif span not in accounted:
            continue
        elif suspect and any(claim.kind in PROBABILITY_KINDS for claim in claims):
            passed = _all_stems(span)
        for phrase, variable in variables.items():
            if phrase <= passed - own and variable not in used:
                yield Remark(span, _NO_PART)


def sentences_passed_over(candidate: Candidate, best: Assembled) -> Iterator[Remark]:
    """Before a bare "how likely is it?", a sentence about a cause may observe it or set it."""
    asked = _stems([claim for claim in best.used if claim.span == best.reading.question])
    known = {stems(use.phrase) for claim in best.used for use in claim.uses}
    for span in _silent(candidate) if _is_bare(best) else ():
        words = _all_stems(span) - asked
        if any(each <= words for each in known):
            yield Remark(span, _NO_PART)


def words_of_another_variable(candidate: Candidate, best: Assembled) -> Iterator[Remark]:
    """In "a report of frost", the word "report" shows that the frost itself is not meant."""
    owners: dict[str, set[int]] = defaultdict(set)
    told, asked = set(), defaultdict(set)
    for claim in best.used:
        for use in claim.variable_uses:
            variable = candidate.places[use.phrase].variable
            if claim.kind in ASKING_KINDS:
                asked[claim.span].add(variable)
            else:
                told.add(claim.span)
                for word in stems(use.phrase):
                    owners[word].add(variable)
    # A word that most sentences have is the thing counted.
    spread = Counter(word for span in told for word in _all_stems(span))
    for span, variables in asked.items():
        for word in _all_stems(span) & owners.keys():
            if owners[word].isdisjoint(variables) and 2 * spread[word] <= len(told):
                yield Remark(span, _NO_PART)


def silent_sentences(candidate: Candidate, best: Assembled) -> Iterator[Remark]:
    """What stands between the last number and the question is seldom there for nothing."""
    last = max((each.span.end for each in best.used if each.number), default=0)
    question = None if best.reading.choices else best.reading.question
    asked = question.start if last and question else 0
    for span in _silent(candidate):
        if last <= span.start < asked:
            yield Remark(span, "it may be an observation, but was not understood")


def denials_passed_over(candidate: Candidate, best: Assembled) -> Iterator[Remark]:
    """The question or an observation has a "not", and nothing in it was read as denied."""
    for claim in best.used:
        uses = [use for each in candidate.claims if each.span == claim.span for use in each.uses]
        is_denied = any(use.negated or use.phrase[0] == "none" for use in uses)
        is_plain = claim.kind in (Kind.CASE, Kind.PROBABILITY, Kind.HOLDS) and not claim.test
        if is_plain and not is_denied and DENIALS.search(claim.span.text):
            yield Remark(claim.span, _NOTHING_DENIED)


def denials_beside_numbers(candidate: Candidate, best: Assembled) -> Iterator[Remark]:
    """The same in a sentence that gives a share, where "no" and "never" may be the share."""
    for span, group in groupby(candidate.claims, lambda claim: claim.span):
        claims = list(group)
        is_denied = any(
            u.negated or u.says_no or "without" in u.phrase for c in claims for u in c.uses
        )
        is_number = any(claim.kind is Kind.EQUAL and claim in best.used for claim in claims)
        if is_number and not is_denied and _NOT.search(span.text):
            yield Remark(span, _NOTHING_DENIED)


def _is_bare(best: Assembled) -> bool:
    query = best.reading.query
    query = query.left if isinstance(query, Comparison) else query
    return isinstance(query, Probability) and query == Probability(query.events[:1])


def idle_question(best: Assembled) -> Iterator[Remark]:
    """Nobody gives several numbers only to ask for one of them back."""
    query, stated = best.reading.query, best.reading.model.stated
    if isinstance(query, Comparison) and isinstance(query.right, float):
        query = query.left
    if isinstance(query, Probability) and _is_bare(best) and best.reading.question:
        given = {
            each.probability.events[0].variable for each in stated if not each.probability.given
        }
        if query.events[0].variable in given:
            reason = "it seems to ask for a number that is given, so a condition may be missed"
            yield Remark(best.reading.question, reason)


def number_given_back(best: Assembled, answer: Answer) -> Iterator[Remark]:
    """With a condition or a link misread, the answer is often just one of the story's numbers."""
    stated = [each.number.value for each in best.reading.model.stated]
    changes = any(
        claim.playing(Role.DO, Role.HAD, Role.CAUSE)
        for claim in best.used
        if claim.kind in ASKING_KINDS
    )
    if answer.value is not None and len(stated) > 2 and best.reading.question and not changes:
        nearest = min(abs(answer.value - each) for value in stated for each in (value, 1 - value))
        if nearest < _SAME:
            yield Remark(best.reading.question, "it seems to ask for a number that is given")


def says_nothing(best: Assembled, answer: Answer) -> Iterator[Remark]:
    if answer.low is not None and (answer.high or 0) - answer.low > 0.999 and best.reading.question:
        yield Remark(best.reading.question, "none of the numbers read bears on it")


def numbers_passed_over(best: Assembled) -> Iterator[Remark]:
    """A share in a sentence that speaks of the variables, of which nothing was made."""
    known = {stems(use.phrase) for claim in best.used for use in claim.uses}
    for claim in best.unused:
        if claim.kind not in (Kind.THRESHOLD, Kind.TOTAL) and not claim.written.isalpha():
            words = _all_stems(claim.span)
            if any(phrase <= words for phrase in known):
                yield Remark(claim.span, f"it is not clear what {claim.written} is the chance of")


def hidden_causes_passed_over(best: Assembled) -> Iterator[Remark]:
    """Missing one would turn a range into a confident number, so the words alone raise a doubt."""
    model = best.reading.model
    read = {
        source.span
        for source in best.reading.sources
        if isinstance(source.statement, Latent | Confounded)
        or (isinstance(source.statement, Edge) and source.statement.cause in model.latent)
    }
    # Where one was read, a sentence must name a further variable to be about another.
    covered = frozenset().union(*map(_all_stems, read))
    further = [stems(u.phrase) for c in best.used for u in c.uses if not stems(u.phrase) <= covered]
    spans = [each.span for each in best.reading.sources]
    for span in dict.fromkeys(spans + [each.span for each in best.reading.set_aside]):
        if not speaks_of_hidden_cause(span.text):
            continue
        words = _all_stems(span)
        if not read or any(each <= words for each in further):
            yield Remark(
                span, "it seems to speak of a hidden cause, but of what was not understood"
            )


def unconnected(candidate: Candidate, best: Assembled) -> Iterator[Remark]:
    """The graph would make such variables independent, which silence is no ground for."""
    components, question = best.reading.model.graph.components, best.reading.question
    if len(components) < 2 or not question or any(c.test is Test.CLOSED for c in candidate.claims):
        return
    parted = list(_called_unrelated(candidate))
    for one, other in combinations(map(set, components), 2):
        # "They are independent" names no variable, and "independently of the rest" just one.
        if not any(sum(map(bool, (n & one, n & other))) >= min(len(n), 2) for n in parted):
            yield Remark(
                question, f"nothing was found on how {min(one)} and {min(other)} are related"
            )


def _called_unrelated(candidate: Candidate) -> Iterator[set[str]]:
    """The variables of each sentence that denies a link."""
    names = Names(candidate)
    for span, group in groupby(candidate.claims, lambda claim: claim.span):
        claims = list(group)
        denies = any(claim.kind in (Kind.UNRELATED, Kind.NO_EFFECT) for claim in claims)
        if (denies or _INDEPENDENT.search(span.text)) and not _DEPENDENT.search(span.text):
            yield {name for claim in claims for name in names.variables(claim)}


def numbers_left_over(candidate: Candidate, best: Assembled, akin: bool) -> Iterator[Remark]:
    """A number that was not understood must not pass for a missing one.

    `akin` asks for those whose sentences share a word with a variable, and otherwise the rest.
    """
    known = _stems(best.used)
    is_incomplete = has_gap(best.reading.model)
    used = {claim.span for claim in best.used}
    admitted = any(each.kind is Kind.UNKNOWN and each.span not in used for each in candidate.claims)
    for claim in best.unused:
        is_word = claim.kind is Kind.ASIDE and claim.written.isalpha()
        if claim.kind in (Kind.THRESHOLD, Kind.TOTAL) or is_word or not is_incomplete:
            continue
        is_stray = claim.kind is not Kind.ASIDE and not admitted
        if known & _all_stems(claim.span) if akin else is_stray:
            yield Remark(claim.span, f"a number is missing, and its {claim.written} may be the one")


def has_gap(model: Model) -> bool:
    """Whether some observed variable has fewer numbers than its table has rows."""
    rows = defaultdict(set)
    for stated in model.stated:
        rows[stated.probability.events[0].variable].add(frozenset(stated.probability.given))
    for name in set(model.variables) - model.latent - set(model.mechanisms):
        causes = set(model.graph.parents[name]) - model.latent
        needed = prod(len(model.states(cause)) for cause in causes)
        if sum(len(row) >= len(causes) for row in rows[name]) < needed:
            return True
    return False


def clash_beside_gap(best: Assembled, answer: Answer) -> Iterator[Remark]:
    """A number in the wrong row leaves both."""
    if answer.clash and has_gap(best.reading.model):
        spans = {source.statement: source.span for source in best.reading.sources}
        reason = "its number clashes with another while a third is missing, so it may be misread"
        yield Remark(spans.get(answer.clash[-1], best.used[0].span), reason)


def ragged_tables(best: Assembled) -> Iterator[Remark]:
    """Rows with unlike conditions point to a condition misread."""
    seen: dict[str, frozenset[str]] = {}
    for source in best.reading.sources:
        if isinstance(source.statement, Stated) and source.statement.probability.given:
            probability = source.statement.probability
            conditions = frozenset(event.variable for event in probability.given)
            target = probability.events[0].variable
            if seen.setdefault(target, conditions) != conditions:
                odd = " and ".join(sorted(seen[target] ^ conditions))
                yield Remark(
                    source.span,
                    f"its conditions do not match the other numbers for {target} ({odd})",
                )
