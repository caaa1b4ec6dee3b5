"""An answer as plain data, with models, statements and queries in the notation."""

import json
import math
from typing import Any

from butfor.model.answer import Answer
from butfor.model.notation import write_query, write_statement
from butfor.model.reading import Reading, Remark, Span


def answer_json(answer: Answer) -> str:
    return json.dumps(answer_fields(answer), indent=2, allow_nan=False)


def answer_fields(answer: Answer) -> dict[str, Any]:
    interval = answer.sampling_interval
    return {
        "status": str(answer.status),
        "value": finite(answer.value),
        "low": finite(answer.low),
        "high": finite(answer.high),
        "sharp": None if answer.sharp is None else bool(answer.sharp),
        "verdict": answer.verdict,
        "choice": answer.choice,
        "guess": answer.guess if isinstance(answer.guess, str) else finite(answer.guess),
        "assumptions": list(answer.assumptions),
        "reason": answer.reason,
        "clash": [write_statement(statement) for statement in answer.clash],
        "missing": answer.missing,
        "standard_error": finite(answer.standard_error),
        "sampling_interval": [finite(end) for end in interval] if interval else None,
        "warnings": list(answer.warnings),
        "steps": list(answer.steps),
        "reading": _reading(answer.reading) if answer.reading else None,
    }


def finite(value: float | None) -> float | None:
    """JSON has no infinity, so an open end is null."""
    return float(value) if value is not None and math.isfinite(value) else None


def _reading(reading: Reading) -> dict[str, Any]:
    return {
        "model": str(reading.model),
        "query": write_query(reading.query) if reading.query else None,
        "question": _span(reading.question) if reading.question else None,
        "choices": [
            {"span": _span(span), "query": write_query(worth)} for span, worth in reading.choices
        ],
        "sources": [
            {
                "statement": write_statement(source.statement),
                "span": _span(source.span),
                "assumed": source.assumed,
            }
            for source in reading.sources
        ],
        "set_aside": [_remark(remark) for remark in reading.set_aside],
        "unread": [_remark(remark) for remark in reading.unread],
    }


def _remark(remark: Remark) -> dict[str, Any]:
    return {"span": _span(remark.span), "reason": remark.reason}


def _span(span: Span) -> dict[str, Any]:
    return {"start": int(span.start), "end": int(span.end), "text": span.text}
