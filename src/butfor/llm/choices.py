"""The options that a piece of a reply names, by label or by text."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SEPARATOR = r"(?:[,;&/+ \n]|\band\b|\bor\b)+"
_NEGATED = re.compile(
    r"\b(?:not|neither|nor|wrong|incorrect|unlikely|less|least|ruled? out|eliminat\w+|cannot)\b"
    r"|n t "
)
_CONCLUDING = re.compile(
    r"\b(?:so|therefore|thus|hence|overall|conclu\w+|correct|best|most|highest|answer|say)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"(?=, not\b|\bbut\b)|\b(?:so|while|whereas|because|since)\b|;|(?<=\b[A-Z])\. (?=(?:It|So) )"
    r"|,(?= \(?[A-Z]\)? is )"
)


class Choices:
    def __init__(self, options: Sequence[str], labels: Sequence[str]) -> None:
        self._texts = [_words(option) for option in options]
        self._labels = {label.casefold(): index for index, label in enumerate(labels)}
        if not any(each.isdecimal() for each in (*labels, *self._texts)):
            self._labels |= {str(index + 1): index for index in range(len(labels))}
        names = "|".join(map(re.escape, sorted(self._labels, key=len, reverse=True))) or "(?!)"
        label = rf"(?:{names})(?!\w|\.\d|%|'[a-z])"
        one = rf"(?:(?:options?|choices?|letters?|both)[ _])*[(\[\"'#]*{label}[)\]\"']*"
        self._label = re.compile(rf"(?<![^\W_]){label}", re.IGNORECASE)
        self._list = re.compile(rf"[^\w(]*+({one}(?:{_SEPARATOR}{one})*)", re.IGNORECASE)
        self._cited = re.compile(
            rf"(?<![\w)])\((?-i:(?![\d]))({label})\)|\b(?:option|choice) \(?({label})"
            rf"|(?:\b(?:is|be|with|so|but|thus|therefore|hence|say|think)|'s|:),? "
            rf"(?-i:(?=[A-Z]))({label})(?=[.,;:!)]|$| because| since)"
            rf"|\b(?-i:(?=[A-Z]))({label}) is (?:the )?(?:right|correct|best)\b",
            re.IGNORECASE,
        )

    def leading(self, text: str, several: bool) -> list[int] | None:
        """The options that a text begins by naming. `None` is "A or B", which picks neither."""
        if exact := [index for index, each in enumerate(self._texts) if each == _words(text)]:
            return exact[:1]
        if several and re.fullmatch("[A-Z]{2,8}", letters := text.strip(" .")):
            text = ",".join(letters)
        listed = self._list.match(text)
        if not listed:
            return []
        labels, rest = self._label.findall(listed[1]), text[listed.end() :]
        if re.match(r" [a-z]", rest, re.IGNORECASE) and listed[1][-1].isalnum():
            # "A rise in price" and "B, a rise in price" hold the article, not the label.
            last, goes_on = labels[-1], re.match(r" (?:is|are|because|since|as|seems)\b", rest)
            if last.islower() or (not goes_on and (last in "AI" or last.isdecimal())):
                labels = labels if listed[1].lower().startswith(("op", "ch")) else labels[:-1]
        indices = list(dict.fromkeys(self._labels[label.casefold()] for label in labels))
        if len(indices) > 1 and re.search(r"\bor\b|/", listed[1]):
            return None
        if several and indices:
            indices += self.cited(re.split(r"\b(?:because|since|but|not)\b|\. ", rest)[0])
        return indices

    def implied(self, sentences: Sequence[str], several: bool) -> list[int]:
        """The options that a reply settles on without announcing them."""
        named: set[int] = set()
        for sentence in reversed(sentences):
            bare = self._list.fullmatch(sentence.rstrip(" .!"))
            indices = (self.leading(sentence, several) or []) if bare else self.endorsed(sentence)
            if "than" in sentence.split():
                indices = indices[:1]
            if indices[1:] and not several:  # "(A) is tempting, but (B) is correct."
                concluding = filter(_CONCLUDING.search, _CLAUSE_END.split(sentence))
                indices = self.endorsed("; ".join(concluding)) or indices
            firm = (bare and not several) or _CONCLUDING.search(sentence)
            if indices and firm and (several or len(indices) == 1):
                return indices
            named.update(indices)
        # A reply may open with its pick, unless it is going through the options in turn.
        openings = [self.leading(sentence, several) for sentence in sentences]
        if any(openings[:1]) and not any(openings[1:]) and not self._denies(sentences[0]):
            return openings[0] or []
        return list(named) if several or len(named) == 1 else []

    def cited(self, text: str) -> list[int]:
        """The options named anywhere in a text."""
        labels = (next(filter(None, match.groups())) for match in self._cited.finditer(text))
        named = [self._labels[label.casefold()] for label in labels]
        return list(dict.fromkeys(named or self._quoted(text)[0]))

    def endorsed(self, sentence: str) -> list[int]:
        """The options named in those clauses that deny nothing."""
        clauses = _CLAUSE_END.split(sentence)
        if len(whole := self.cited(sentence)) == 1 and not self._denies(sentence):
            return whole
        kept = (self.cited(clause) for clause in clauses if not self._denies(clause))
        return list(dict.fromkeys(index for indices in kept for index in indices))

    def _denies(self, text: str) -> bool:
        return bool(_NEGATED.search(self._quoted(text)[1]))

    def _quoted(self, text: str) -> tuple[list[int], str]:
        """The options whose words occur, and the other words. One option may contain another."""
        rest, found = f" {_words(text)} ", []
        for index in sorted(range(len(self._texts)), key=lambda i: -len(self._texts[i])):
            words = re.sub("^(?:the|an?) ", "", self._texts[index])
            if words and f" {words} " in rest:
                found.append(index)
                rest = rest.replace(f" {words} ", " | ")
        return found, rest


def _words(text: str) -> str:
    return " ".join(re.findall(r"-?\d+(?:\.\d+)?|\w+", text.casefold()))
