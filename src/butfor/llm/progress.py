"""A line on standard error that says how far long work has come."""

from __future__ import annotations

import sys
import time

_SECONDS_BETWEEN_REPORTS = {True: 0.2, False: 10.0}
"""On a terminal, and in a log."""


class Progress:
    """It stays silent when the total is unknown, or the work is quick."""

    def __init__(self, total: int | None, label: str = "") -> None:
        self._total, self._done, self._width = total, 0, 0
        self._label = "".join(filter(str.isprintable, f"{label}: ")) if label else ""
        self._on_screen = sys.stderr.isatty()
        self._began = self._reported = time.monotonic()

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        if not self._total or now - self._reported < _SECONDS_BETWEEN_REPORTS[self._on_screen]:
            return
        self._reported = now
        left = (now - self._began) * (self._total - self._done) / self._done
        line = f"{self._label}{self._done:,} of {self._total:,}, about {_span(left)} left"
        self._width = max(self._width, len(line)) if self._on_screen else 0
        end = "\r" if self._on_screen else "\n"
        print(line.ljust(self._width), end=end, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)


def _span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
