"""The options of a user's question, and which of them an answer names."""

from __future__ import annotations

import re
from dataclasses import dataclass

from butfor.errors import InputError
from butfor.evaluate.datasets import cells
from butfor.evaluate.datasets.records import Record
from butfor.llm.stated import letter
from butfor.model.suggestions import quote

_COLUMN = re.compile(r"(?:option|choice)_?([a-z]|\d{1,2})|([a-h])")
_MARKER = re.compile(r"(?<!\S)(?:\(([A-Za-z])\)|([A-Za-z])\))\s+|^([A-Z])[.:]\s+", re.MULTILINE)
_LABELLED = re.compile(r"(?:option |choice )?\(?([a-z]{1,2})(?:[.):](?: .*)?)?")


@dataclass(frozen=True)
class Options:
    texts: tuple[str, ...]
    names: tuple[str, ...] = ()
    """What the file calls them, in lower case: `choice_1` is `1`."""
    labels: tuple[str, ...] = ()
    """Given when the question lists them itself."""

    def named(self, answer: object) -> int | None:
        """The option that an answer repeats, or whose label it gives."""
        said, texts = cells.plain(answer), [cells.plain(text) for text in self.texts]
        if said in texts:
            return texts.index(said)
        label = match[1] if (match := _LABELLED.fullmatch(said)) else said
        for names in (self.names, [letter(at).lower() for at in range(len(texts))]):
            if label in names:
                return names.index(label)
        return None

    def chosen(self, answer: object, first: int) -> list[int]:
        """The options of an answer, in which bare numbers count from `first`."""
        places = []
        for part in self.parts(answer):
            place = self.named(part)
            if place is None and cells.number(part) is None:
                raise InputError(f"its answer {quote(str(part))} is not one of its options")
            places.append(cells.option(part, self.texts, first) if place is None else place)
        return places

    def parts(self, answer: object) -> list[object]:
        if self.named(answer) is not None:
            return [answer]
        if listed := cells.as_list(answer):
            return listed
        parts = re.split(r"[,;|]| and ", str(answer))
        are_options = all(self.named(part) is not None or part.strip().isdigit() for part in parts)
        return [*parts] if are_options else [answer]


def option_columns(record: Record) -> dict[str, str]:
    """Columns such as `choice_1`, `Option B` or `C`, by their labels."""
    found = {m[1] or m[2]: name for name in record.fields if (m := _COLUMN.fullmatch(name))}
    begins = {"a", "b"} <= found.keys() or {"1"} < found.keys()
    return dict(sorted(found.items(), key=lambda each: each[0].zfill(2))) if begins else {}


def given_options(record: Record, question: str) -> Options | None:
    """From a list, or from a column for each."""
    value = record.first("options", "choices")
    if value is None:
        value = {label: record.first(name) for label, name in option_columns(record).items()}
    if isinstance(value, dict) and isinstance(value.get("text"), list):  # As in ARC and its kin.
        value = dict(zip(value.get("label") or range(99), value["text"], strict=False))
    names: tuple[str, ...] = ()
    if isinstance(value, dict):
        filled = {cells.plain(key): text for key, text in value.items() if text is not None}
        names, listed = tuple(filled), list(filled.values())
    elif (as_list := cells.as_list(value)) is not None:
        listed = as_list
    elif (marked := listed_options(str(value))) is not None:
        names, listed = marked.names, list(marked.texts)
    else:
        listed = str(value).split(next((mark for mark in "\n|;" if mark in str(value)), ","))
    texts = tuple(str(text).strip() for text in listed)
    if len(texts) == 1 or not all(texts):
        raise InputError("its options are not two or more texts, as a list or with | between")
    if not texts:
        return None
    shown = listed_options(question)
    is_shown = shown and len(shown.texts) == len(texts)
    return Options(texts, names, shown.labels if shown and is_shown else ())


def listed_options(text: str) -> Options | None:
    """The last list of the form `(A) ... (B) ...` in a text."""
    run: list[re.Match[str]] = []
    for marker in _MARKER.finditer(text):
        if _label(marker).upper() == "A":
            run = [marker]
        elif run and _label(marker).upper() == letter(len(run)):
            run.append(marker)
    if len(run) < 2:
        return None
    ends = [*(marker.start() for marker in run[1:]), len(text)]
    spans = (text[marker.end() : end] for marker, end in zip(run, ends, strict=True))
    texts = (re.sub(r"[,;]?(?: or)?\??$", "", span.partition("\n")[0].strip()) for span in spans)
    labels = tuple(map(_label, run))
    return Options(tuple(texts), tuple(label.lower() for label in labels), labels)


def _label(marker: re.Match[str]) -> str:
    return marker[1] or marker[2] or marker[3]
