"""A column's cells, read as numbers, truth values or labels."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from butfor.audit.sources import Results
from butfor.errors import InputError
from butfor.model.formats.table import TRUTHS
from butfor.model.suggestions import quote, suggest

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

FEW_VALUES = 5
"""Numbers with no more values than this are treated as labels, wherever that is an option."""

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#value!", "#div/0!", "\\n"}
_MISSING_NUMBER = {"none", "?", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "missing"}
"""Among labels these may well be meant, as in noise=none."""
_TRUTHS = TRUTHS | {"1.0": True, "0.0": False, "on": True, "off": False}
_WITH_POINT = re.compile(
    r"[+-]?(?:[1-9]\d{0,2}(?:[,' ]\d{3})+|\d+|(?=\.\d))(?:\.\d*)?(?:e[+-]?\d+)?"
)
_SWAP_MARKS = str.maketrans(".,", ",.")
_LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Floats
    """Numbers, or places in `labels`. NaN is a missing cell."""
    labels: tuple[str, ...] = ()
    """In sort order, with false before true."""

    def __getitem__(self, rows: Mask | Codes) -> Column:
        return replace(self, values=self.values[rows])

    @cached_property
    def _factorised(self) -> tuple[Codes, Floats]:
        codes, levels = pd.factorize(self.values, sort=True)
        return codes, np.asarray(levels)

    @property
    def codes(self) -> Codes:
        """Each row's place in `levels`."""
        return self._factorised[0]

    @property
    def levels(self) -> Floats:
        """The values that occur, in order."""
        return self._factorised[1]

    def has_at_most(self, count: int) -> bool:
        """The first rows usually settle it, which spares sorting a million measurements."""
        return len(np.unique(self.values[:1000])) <= count and len(self.levels) <= count

    @property
    def is_discrete(self) -> bool:
        return bool(self.labels) or self.has_at_most(FEW_VALUES)

    @property
    def is_truth(self) -> bool:
        return bool(self.labels) and all(truth(label) is not None for label in self.labels)

    def label(self, value: float) -> str:
        return self.labels[int(value)] if self.labels else f"{value:.10g}"

    def value(self, text: str) -> float:
        """The value that a user means by `text`."""
        meant, number = truth(text), _number(text)
        for same in (str, _plain, truth if meant is not None else str):
            if same(text) in (spellings := list(map(same, self.labels))):
                return spellings.index(same(text))
        if not self.labels and (number is not None or meant is not None):
            return float(bool(meant)) if number is None else number
        choices = [self.label(level) for level in self.levels[:1000]]
        raise InputError(f"{self.name} has no value {quote(text)}{suggest(text, choices)}")


def read_column(results: Results, name: str) -> Column:
    """A column; or for `a=b`, whether column `a` holds the value `b`, or agrees with column `b`."""
    left, equals, right = name.partition("=")
    if not equals or results.find(name):
        return _typed(results, results.require(name))
    first = _typed(results, results.require(left.removesuffix("!").strip()))
    missing = np.isnan(first.values)
    other = results.find(right.strip())
    if other and other != first.name and right.strip() not in first.labels:
        second = _typed(results, other)
        missing |= np.isnan(second.values)
        same = _comparable(first) == _comparable(second)
    else:
        same = first.values == first.value(right.strip())
    return Column(name, np.where(missing, np.nan, same != left.endswith("!")), ("no", "yes"))


def names_in(name: str) -> list[str]:
    """The columns that `read_column` may look at."""
    return [name, *(part.removesuffix("!").strip() for part in re.split("[=,]", name))]


def _comparable(column: Column) -> NDArray[Any]:
    def meaning(label: str) -> object:
        return next(it for it in (truth(label), _number(label), _plain(label)) if it is not None)

    if not column.labels:
        return column.values.astype(object)
    meanings = np.array([meaning(label) for label in column.labels], dtype=object)
    return meanings[np.nan_to_num(column.values).astype(np.intp)]


def identifiers(results: Results, name: str) -> Column:
    """A column that only tells groups apart, however its cells look."""
    cells = results.frame[name]
    if pd.api.types.is_numeric_dtype(cells):
        codes = pd.factorize(cells)[0]
        return Column(name, np.where(codes < 0, np.nan, codes))
    codes, distinct = pd.factorize(cells)
    texts = pd.Series(distinct).astype(str).str.strip()
    groups = np.where(texts.str.lower().isin(_MISSING), np.nan, pd.factorize(texts)[0])
    return Column(name, np.append(groups, np.nan)[codes])


def place(results: Results, rows: Mask) -> str:
    """Where the first of these rows is."""
    file, line = results.frame.index[int(np.argmax(rows))]
    return f"{file}, {'sample' if file.endswith(('.eval', '.json')) else 'line'} {line}"


def _typed(results: Results, name: str) -> Column:
    cells = results.frame[name]
    if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
        column = Column(name, cells.to_numpy(dtype=float, na_value=np.nan))
    else:
        codes, distinct = pd.factorize(cells)
        texts = [str(cell).strip() for cell in distinct]
        values, labels = _interpret(texts, codes, results, name)
        column = Column(name, np.array([*values, None], dtype=float)[codes], labels)
    if (endless := np.abs(column.values) > _LARGEST).any():
        raise InputError(f"{place(results, endless)}: {name} is infinite, or as good as")
    return column


def _interpret(
    texts: list[str], codes: Codes, results: Results, name: str
) -> tuple[list[float | None], tuple[str, ...]]:
    """The value of each distinct text, and the labels if they are not numbers."""
    present = [text for text in texts if text.casefold() not in _MISSING]
    firm = [text for text in present if text.casefold() not in _MISSING_NUMBER]
    pointed = {text: _number(text) for text in firm}
    continental = {text: _number(text.translate(_SWAP_MARKS)) for text in firm}
    readings = [each for each in (pointed, continental) if None not in each.values()]
    if len(readings) == 2 and pointed != continental and results.semicolons:
        text = next(text for text in firm if pointed[text] != continental[text])
        if any(each.isdigit() and len(each) > 1 for each in firm):
            raise InputError(
                f"{place(results, codes == texts.index(text))}: {name} has {quote(text)}, whose "
                "mark could be for decimals or for thousands; write it without grouping"
            )
        readings = [continental] if "," in text else [pointed]
    if readings and (len(readings[0]) > 1 or firm == present):
        return [readings[0].get(text) for text in texts], ()
    truths = {text: truth(text) for text in firm}
    if set(truths.values()) == {False, True}:
        spellings = {meant: text for text, meant in reversed(truths.items())}
        return [truths.get(text) for text in texts], (spellings[False], spellings[True])
    if set(truths.values()) in ({False}, {True}) and firm == present:
        return [0 if text in truths else None for text in texts], (firm[0],)
    _refuse_stray_words(pointed, texts, codes, results, name)
    # Of the spellings of one label the commonest is kept, so that a slip cannot change the order.
    rarest_first = (texts[at] for at in np.argsort(np.bincount(codes[codes >= 0]), kind="stable"))
    commonest = {_plain(text): text for text in rarest_first if text.casefold() not in _MISSING}
    labels = sorted(commonest.values())
    places = {_plain(label): float(number) for number, label in enumerate(labels)}
    return [places.get(_plain(text)) for text in texts], tuple(labels)


def _refuse_stray_words(
    numbers: dict[str, float | None], texts: list[str], codes: Codes, results: Results, name: str
) -> None:
    """One slip among numbers would otherwise turn them all into labels."""
    strays = np.array([numbers.get(text, 0) is None for text in texts] + [False])[codes]
    words = sum(number is None for number in numbers.values())
    readable = len(numbers) - words
    if 0 < words <= readable and strays.mean() < (0.2 if readable > FEW_VALUES else 0.05):
        raise InputError(
            f"{place(results, strays)}: {name} holds numbers, but here it is "
            f"{quote(texts[codes[np.argmax(strays)]])}; mend the cell, or empty it if the value "
            "is missing"
        )


def _plain(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return plain.rstrip(".") or plain


def truth(text: str) -> bool | None:
    return _TRUTHS.get(_plain(text))


def _number(text: str) -> float | None:
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").lower()
    if text.lstrip("+-") in ("inf", "infinity"):
        return np.inf
    digits = re.sub(r"^([+-]?)[$€£]\s?|\s?[%$€£]$", r"\1", text)
    if not _WITH_POINT.fullmatch(digits):
        return None
    return float(re.sub(r"[,' ]", "", digits)) / (100 if text.endswith("%") else 1)
