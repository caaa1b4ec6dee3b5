"""Feeds damaged text to the parsers. Only a `ButforError` may come out, and promptly.

What parses must also print as notation that parses back equal. A text that draws a new kind of
error is kept and damaged further, which leads the search into rare branches.

    python -m benchmarks.fuzz notation 120  # or: networks, replies; then CPU seconds, and a seed
"""

import math
import random
import re
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial

from butfor.errors import ButforError
from butfor.llm.finding import find_answer
from butfor.llm.stated import Form
from butfor.model.formats import parse_file
from butfor.model.notation import parse_model, parse_query, write_query
from butfor.model.notation.guide import examples, query_guide, statement_guide
from tests.llm.test_finding import CHOICES, NUMBERS, OPTIONS, SEVERAL, VERDICTS, WORDED_NUMBERS
from tests.model.test_formats import BIF, DAGITTY, FLAT_BIF, NET, XML

SLOW_SECONDS = 2.0
STRETCHED_LENGTH = 100_000

PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)
ODDITIES = (
    *"\0\r\n\t\x0b\x1b\x85\u2028\ufeff\ud800²٣①ß\u0301😀→↔≤≠±\"'\\#%&(){}[]<>|,;=.-+*/",
    *("1e308", "1e-320", "1e999", "-0", "0", "1", "00", "9" * 5000, "0." + "0" * 399 + "1", "nan"),
    *("inf", "true", "False", "not", "if", "else", "in", "of", "vs", "do", "stability", '""'),
    *('"\\ud800"', '"\\n"', '"not"', '"1"', "/*", "//", "<!--", "<![CDATA[", "&#0;", "&#10;"),
    *("&a;", "<!DOCTYPE a [", '<?xml version="1.0" encoding="hex"?>', "+- 0.5", "<-", "[]"),
)
MODEL = "\n".join(examples(statement_guide()))

Check = Callable[[str], None]


def check_file(name: str, text: str) -> None:
    model = parse_file(text, name)
    if parse_file(str(model), "printed.causal") != model:
        raise AssertionError("the printed model differs")


def check_lines(text: str) -> None:
    """A few statements, among the declarations that give their names a meaning."""
    check_file("a.causal", f"weather in {{sun, rain, snow}}\nroute in {{road, rail}}\n{text}")


def check_query(text: str, model=parse_model(MODEL)) -> None:  # noqa: B008
    query = parse_query(text, model)
    try:
        again = parse_query(write_query(query), model)
    except ButforError as error:
        raise AssertionError("the printed query does not parse") from error
    if again != query:
        raise AssertionError("the printed query differs")


def check_reply(form: Form, text: str) -> None:
    if not (found := find_answer(text, form, OPTIONS, question=text)):
        return
    if found.low is not None and not -math.inf < found.low <= found.high < math.inf:
        raise AssertionError("the range is not one")
    if any(index >= len(OPTIONS) for index in found.options):
        raise AssertionError("there is no such option")


def seeds(target: str) -> list[tuple[Check, str]]:
    if target == "replies":
        tables = {Form.YES_NO: VERDICTS, Form.NUMBER: NUMBERS, Form.CHOICE: CHOICES}
        tables |= {Form.CHOICES: SEVERAL, Form.TEXT: CHOICES}
        checks = {form: partial(check_reply, form) for form in Form}
        return [
            *((checks[Form.NUMBER], text) for text in WORDED_NUMBERS),
            *(
                (checks[form], text)
                for form, table in tables.items()
                for texts in table.values()
                for text in texts
            ),
        ]
    if target == "notation":
        return [
            (partial(check_file, "a.causal"), MODEL),
            *((check_lines, line) for line in MODEL.split("\n")),
            *((check_query, line) for line in examples(query_guide())),
            (check_query, "effect_size(smoke, alarm, stability=0.7) >= 1/2"),
        ]
    files = {"a.bif": BIF, "b.bif": FLAT_BIF, "a.net": NET, "a.xml": XML, "a.dag": DAGITTY}
    return [(partial(check_file, name), text) for name, text in files.items()]


def damage(text: str, other: str, rng: random.Random) -> str:
    pieces, spare = PIECE.findall(text), PIECE.findall(other) or [""]
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        start, source = rng.randint(0, len(pieces)), rng.randrange(len(spare))
        end = start + rng.choice((0, 1, 1, 1, 2, 5, 20))
        roll, chosen = rng.random(), "".join(pieces[start:end])
        if roll < 0.0005:  # Long runs show up recursion, and work that is worse than linear.
            unit = chosen or rng.choice(ODDITIES)
            numbered = rng.random() < 0.5
            copies = range(STRETCHED_LENGTH // (len(unit) + 4 * numbered))
            pieces[start:end] = [
                re.sub(r"\w+", rf"\g<0>_{n}", unit, count=1) if numbered else unit for n in copies
            ]
            break
        if roll < 0.05:
            pieces[start:end] = [chosen * rng.choice((2, 3, 39, 45))]
        elif roll < 0.15:  # A name changes everywhere at once, so the text may still parse.
            new = rng.choice(("{}", '"{}"')).format(rng.choice((*ODDITIES, *spare[:40])))
            pieces = [new if piece == chosen and piece.isalnum() else piece for piece in pieces]
        elif roll < 0.3:
            del pieces[start:end]
        elif roll < 0.6:
            pieces[start:end] = [rng.choice(ODDITIES)]
        else:
            pieces[start:end] = spare[source : source + rng.choice((1, 1, 3, 8, 20))]
    return "".join(pieces)


def trials(target: str, seed: int) -> Iterator[tuple[str, str | None, float]]:
    """Without end: a text, the fault that it shows or None, and the CPU seconds that it took."""
    rng, clean = random.Random(seed), seeds(target)
    kept, kinds = list(clean), set()
    while True:
        check, text = rng.choice(rng.choice((clean, kept)))
        text = damage(text, rng.choice(clean)[1], rng)
        fault, kind, start = None, None, time.process_time()
        try:
            check(text)
            kind = len(text) // 4
        except ButforError as error:
            kind = re.sub(r"'.*'|\d+", "", str(error))[:45]
            if getattr(error, "origin", "") == "printed.causal":
                fault = f"the printed model does not parse: {kind}"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} in {place.name}: {str(error)[:40]}"
        yield text, fault, time.process_time() - start
        if not fault and len(text) < 2000 and (check, kind) not in kinds:
            kinds.add((check, kind))
            kept.append((check, text))


def main(target: str, seconds: str = "120", seed: str = "0") -> int:
    faults: dict[str, str] = {}
    count, slowest = 0, 0.0
    for text, fault, taken in trials(target, int(seed)):
        count, slowest = count + 1, max(slowest, taken)
        fault = fault or (f"slow: {taken:.1f} s" if taken > SLOW_SECONDS else None)
        if fault:
            faults[fault] = min(faults.get(fault, text), text, key=len)
        if time.process_time() > float(seconds):
            break
    for fault, text in faults.items():
        print(f"{fault}\n    {ascii(text)[:600]}")
    print(f"{target}: {count:,} texts, {len(faults)} faults, slowest {slowest:.2f} s of CPU")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
